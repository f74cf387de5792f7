// Builds and loads device.cpp. Import this before any engine starts: libtorch settles its backends at first use.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { cacheFolder, makeOnce } from "#src/setup/cache.js";
import { ensureLibtorch } from "#src/setup/libtorch.js";

const require = createRequire(import.meta.url);
const source = fileURLToPath(new URL("device.cpp", import.meta.url));
const libtorch = await ensureLibtorch(false, {});
const digest = createHash("sha256").update(libtorch).update(readFileSync(source)).digest("hex");

const folder = await makeOnce(join(cacheFolder(), `stand-in-${digest.slice(0, 12)}`), async (draft) => {
  const headers = [
    join(libtorch, "include"),
    dirname(require.resolve("node-addon-api")),
    join(dirname(require.resolve("node-api-headers")), "include"),
  ];
  const lib = join(libtorch, "lib");
  const compiling = [
    "-std=c++20",
    "-O1",
    "-fPIC",
    "-DNAPI_CPP_EXCEPTIONS",
    ...headers.flatMap((path) => ["-isystem", path]),
  ];
  const linking = ["-shared", `-L${lib}`, `-Wl,-rpath,${lib}`, "-ltorch_cpu", "-lc10"];
  const output = ["-o", join(draft, "device.node")];
  execFileSync(process.env.CXX || "c++", [...compiling, source, ...linking, ...output], { stdio: "inherit" });
});

/** @type {{ read(): Record<string, number>, set(name: string, value: number): void }} */
export const standIn = require(join(folder, "device.node"));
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
