/** Combines the bundled page and its data into one HTML file. */
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { EmbeddedDocument } from "../../render/embedded.js";
import type { Contents } from "./contents.js";
import { type Bundle, liveMarkup, reportMarkup } from "./markup.js";

async function gzipToBase64(json: string): Promise<string> {
  return (await promisify(gzip)(json)).toString("base64");
}

/**
 * Compresses a document, keeping four significant digits of each fraction. The page shows only three, and
 * further digits would not compress.
 */
export function packDocument(document: EmbeddedDocument): Promise<string> {
  // Numbers are truncated. Rounding here and again on the page would show 0.8846 as 0.89, and move 0.4996
  // across a region's border.
  const shorten = (_: string, value: unknown): unknown =>
    typeof value === "number" && !Number.isInteger(value)
      ? Number(value.toExponential(8).replace(/(?<=\.\d{3})\d+/, ""))
      : value;
  return gzipToBase64(JSON.stringify(document, shorten));
}

/** Reads the script and styles that scripts/bundle-page.js built for one of the two entry points. */
export async function bundleOf(entry: "main" | "live"): Promise<Bundle> {
  const [script, styles] = await Promise.all(
    ["js", "css"].map((kind) => readFile(new URL(`../${entry}.${kind}`, import.meta.url), "utf8")),
  );
  return { script, styles, digest: createHash("sha256").update(script).digest("base64") };
}

/** Yields a report's HTML in parts. `packed[run]` is in the order of that run's `articles`. */
export async function* htmlFile(contents: Contents, packed: string[][]): AsyncGenerator<string> {
  const articles = contents.runs.flatMap(({ articles }, run) =>
    articles.map((document, i) => ({ run, document, packed: packed[run][i] })),
  );
  yield* reportMarkup(await bundleOf("main"), await gzipToBase64(JSON.stringify(contents)), articles);
}

export async function livePage(): Promise<string> {
  return liveMarkup(await bundleOf("live"));
}
