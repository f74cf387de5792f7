import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { cacheFolder, makeOnce } from "#src/setup/cache.js";
import { ensureLibtorch } from "#src/setup/libtorch.js";

/**
 * Builds one C++ file against libtorch, once for each of its versions, and gives the result's path.
 * @param {URL} source
 * @param {string} name
 * @param {string[]} flags
 */
export async function compile(source, name, flags = []) {
  const libtorch = await ensureLibtorch(false, {});
  const digest = createHash("sha256").update(libtorch).update(readFileSync(source)).digest("hex");
  const folder = await makeOnce(join(cacheFolder(), `test-${digest.slice(0, 12)}`), async (draft) => {
    const lib = join(libtorch, "lib");
    const compiling = ["-std=c++20", "-isystem", join(libtorch, "include"), ...flags, fileURLToPath(source)];
    const linking = [`-L${lib}`, `-Wl,-rpath,${lib}`, "-ltorch_cpu", "-lc10", "-o", join(draft, name)];
    execFileSync(process.env.CXX || "c++", [...compiling, ...linking], { stdio: "inherit" });
  });
  return join(folder, name);
}
