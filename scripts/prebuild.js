// Puts the built addon into the package, so that its users need no compiler. `npm pack` runs this first.
import { copyFile, mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ADDON, prebuildFor } from "#src/setup/build.js";
import { install } from "#src/setup/install.js";

await rm("prebuilds", { recursive: true, force: true });
if (process.platform === "linux") {
  const { libtorch, folder } = await install(false, { report: (stage) => console.error(stage) });
  const prebuild = await prebuildFor(libtorch);
  await mkdir(dirname(prebuild), { recursive: true });
  await copyFile(join(folder, ADDON), prebuild);
}
