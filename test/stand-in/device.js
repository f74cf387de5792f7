// Builds and loads device.cpp. Import this before any engine starts: libtorch settles its backends at first use.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { compile } from "../support/compile.js";

const require = createRequire(import.meta.url);
const headers = [
  dirname(require.resolve("node-addon-api")),
  join(dirname(require.resolve("node-api-headers")), "include"),
];
const flags = [
  "-O1",
  "-fPIC",
  "-shared",
  ...(process.platform === "darwin" ? ["-undefined", "dynamic_lookup"] : []),
  "-DNAPI_CPP_EXCEPTIONS",
  ...headers.flatMap((path) => ["-isystem", path]),
];
const addon = await compile(new URL("device.cpp", import.meta.url), "device.node", flags);

/** @type {{ read(): Record<string, number>, set(name: string, value: number): void }} */
export const standIn = require(addon);
export const STAND_IN = "privateuseone:0";

/**
 * What the device counted while the work ran.
 * @param {() => Promise<unknown>} work
 */
export async function counted(work) {
  const before = standIn.read();
  await work();
  return Object.fromEntries(
    Object.entries(standIn.read()).map(([name, value]) => [name, value - before[name]]),
  );
}
