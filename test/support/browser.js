import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** The browser that `CHROMIUM` names, or else the one on the PATH. Undefined if there is none. */
export const BROWSER =
  process.env.CHROMIUM ??
  process.env.PATH.split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
    .find((path) => existsSync(path));

export function launch() {
  return chromium.launch({ executablePath: BROWSER, args: ["--disable-gpu", "--disable-quic"] });
}
