/** Puts the addon into the user's cache, so that the package's own folder may be read-only. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { copyFile, mkdir, readdir, readFile, rename, rm, symlink, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { SumscopeError } from "../base/errors.js";
import { cacheFolder, makeOnce, type Setup } from "./cache.js";
import { allowedCores } from "./allowance.js";
import { PLATFORM, torchVersionIn } from "./libtorch.js";
import { CMAKE, COMPILER, firstError, requireTools, runProgram, type Tool } from "./tools.js";

const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));

/** The addon's place in its folder, which is where node-gyp-build looks. */
export const ADDON = "build/Release/sumscope.node";

const digest = (parts: (string | Buffer)[]): string =>
  parts
    .reduce((hash, part) => hash.update(part), createHash("sha256"))
    .digest("hex")
    .slice(0, 12);

let sources: Promise<Buffer[]> | undefined;

async function readSources(): Promise<Buffer[]> {
  const names = (await readdir(join(PACKAGE, "binding"), { recursive: true }))
    .filter((name) => /\.(cpp|h|jit)$/.test(name))
    .map((name) => join("binding", name));
  return Promise.all(["CMakeLists.txt", ...names.sort()].map((name) => readFile(join(PACKAGE, name))));
}

/** Of all that goes into the build, so that a change to any of it makes a new one. */
async function fingerprint(libtorch: string): Promise<string> {
  sources ??= readSources();
  return digest([await torchVersionIn(libtorch), process.env.CXXFLAGS ?? "", ...(await sources)]);
}

export async function addonFolder(libtorch: string): Promise<string> {
  return join(cacheFolder(), `addon-${PLATFORM}-${digest([libtorch, await fingerprint(libtorch)])}`);
}

/** Where a packed package has the addon for this version of libtorch, if it has one. */
export async function prebuildFor(libtorch: string): Promise<string> {
  return join(PACKAGE, "prebuilds", PLATFORM, `sumscope.napi.${await fingerprint(libtorch)}.node`);
}

/** None, if the addon is in the cache or in the package. */
export async function toolsToBuild(libtorch: string): Promise<Tool[]> {
  return [await addonFolder(libtorch), await prebuildFor(libtorch)].some(existsSync) ? [] : [COMPILER, CMAKE];
}

export async function ensureAddon(libtorch: string, setup: Setup): Promise<string> {
  async function fill(draft: string): Promise<void> {
    const addon = join(draft, ADDON);
    await mkdir(dirname(addon), { recursive: true });
    await symlink(join(libtorch, "lib"), join(dirname(addon), "libtorch"));

    const prebuild = await prebuildFor(libtorch);
    let need = "";
    if (existsSync(prebuild)) {
      await copyFile(prebuild, addon);
      // In a process of its own, since one that fails to link may crash.
      const load = "try { require(process.argv[1]) } catch (e) { console.log(e.message); process.exit(1) }";
      const { ok, output } = await runProgram([process.execPath, "-e", load, addon], setup);
      if (ok) return;
      need = `The prebuilt addon does not load here (${firstError(output)}), so it must be built.`;
    }
    await requireTools([COMPILER, CMAKE], need);
    await compile(libtorch, draft, setup);
  }
  return makeOnce(await addonFolder(libtorch), fill, setup.signal);
}

async function compile(libtorch: string, draft: string, { report, signal }: Setup): Promise<void> {
  report?.("building the addon", 0, 0);
  const work = join(draft, "work");
  const cmakeJs = createRequire(import.meta.url).resolve("cmake-js/bin/cmake-js");
  const jobs = String(Math.min(allowedCores(), 4));
  const { ok, output } = await runProgram(
    [process.execPath, cmakeJs, "build", "-d", PACKAGE, "-O", work, "-p", jobs, `--CDLIBTORCH=${libtorch}`],
    { signal },
  );
  await writeFile(join(draft, "build.log"), output);
  if (!ok) {
    const cause = `The addon did not build: ${firstError(output)}`;
    throw new SumscopeError("SETUP_FAILED", `${cause}\nThe whole log is in ${join(draft, "build.log")}.`);
  }
  await rename(join(work, "Release/sumscope.node"), join(draft, ADDON));
  await rm(work, { recursive: true });
}
