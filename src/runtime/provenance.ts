import { cpus } from "node:os";
import { VERSION } from "../base/version.js";
import type { Provenance } from "../record/provenance.js";
import { gpuNames } from "../setup/gpu.js";
import type { Runtime } from "./runtime.js";

const known = new WeakMap<Runtime, Promise<Provenance>>();

/** Describes the device and the versions that this runtime computes with. All its documents get the same answer. */
export function provenanceOf(runtime: Runtime): Promise<Provenance> {
  if (!known.has(runtime)) known.set(runtime, describe(runtime));
  return known.get(runtime)!;
}

async function describe({
  device: { name, dtype, threads },
  devices: [{ engine }],
}: Runtime): Promise<Provenance> {
  const started = new Date().toISOString();
  const processor = name.startsWith("cuda") ? (await gpuNames()).join(", ") : cpus()[0]?.model.trim();
  const versions = { sumscope: VERSION, libtorch: engine.torchVersion, node: process.versions.node };
  return { started, device: name, processor: processor || "unknown", dtype, threads, versions };
}
