/** Compiles the addon into the user's cache, so that the package's own folder may be read-only. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { SumscopeError } from "../errors.js";
import { cacheFolder, makeOnce, type Setup } from "./cache.js";
import { PLATFORM } from "./libtorch.js";
import { CMAKE, COMPILER, firstError, requireTools, run } from "./tools.js";

const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));

/** Named after all that goes into the build, so that a change to any of it makes a new one. */
export async function addonFolder(libtorch: string): Promise<string> {
  const sources = (await readdir(join(PACKAGE, "binding"), { recursive: true }))
    .filter((name) => /\.(cpp|h|jit)$/.test(name))
    .map((name) => join(PACKAGE, "binding", name));
  const version = join(libtorch, "include/torch/headeronly/version.h");
  const files = [join(PACKAGE, "CMakeLists.txt"), ...sources.sort(), ...[version].filter(existsSync)];

  const hash = createHash("sha256").update(`${libtorch} ${process.env.CXXFLAGS ?? ""}`);
  for (const content of await Promise.all(files.map((file) => readFile(file)))) hash.update(content);
  return join(cacheFolder(), `addon-${PLATFORM}-${hash.digest("hex").slice(0, 12)}`);
}

export async function ensureAddon(libtorch: string, { report, signal }: Setup): Promise<string> {
  const folder = await addonFolder(libtorch);
  if (existsSync(folder)) return folder;
  await requireTools([COMPILER, CMAKE]);

  const stage = "building the addon";
  report?.(stage, 0, 0);
  async function build(draft: string): Promise<void> {
    const work = join(draft, "work");
    const cmakeJs = createRequire(import.meta.url).resolve("cmake-js/bin/cmake-js");
    const jobs = String(Math.min(availableParallelism(), 4));
    const { ok, output } = await run(
      [process.execPath, cmakeJs, "build", "-d", PACKAGE, "-O", work, "-p", jobs, `--CDLIBTORCH=${libtorch}`],
      { signal },
    );
    await writeFile(join(draft, "build.log"), output);
    if (!ok) {
      const cause = `The addon did not build: ${firstError(output)}`;
      throw new SumscopeError("SETUP_FAILED", `${cause}\nThe whole log is in ${join(draft, "build.log")}.`);
    }
    // node-gyp-build looks in build/Release.
    await mkdir(join(draft, "build/Release"), { recursive: true });
    await rename(join(work, "Release/sumscope.node"), join(draft, "build/Release/sumscope.node"));
    await rm(work, { recursive: true });
  }
  return makeOnce(folder, build, signal);
}
