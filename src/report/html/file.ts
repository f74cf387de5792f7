/** The HTML file: the bundled page, and its data as gzip in base64, an alphabet in which no text is markup. */
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { articleElement, CONTENTS_ELEMENT, type Contents } from "./contents.js";
import type { EmbeddedDocument } from "./embedded.js";

async function pack(json: string): Promise<string> {
  return (await promisify(gzip)(json)).toString("base64");
}

/** The page shows three digits, and the rest would not compress. */
export function packDocument(document: EmbeddedDocument): Promise<string> {
  // Cut and not rounded: a second rounding on the page would show 0.8846 as 0.89, and carry 0.4996 over a border.
  const shorten = (_: string, value: unknown): unknown =>
    typeof value === "number" && !Number.isInteger(value)
      ? Number(value.toExponential(8).replace(/(?<=\.\d{3})\d+/, ""))
      : value;
  return pack(JSON.stringify(document, shorten));
}

/** `packed[run]` is in the order of that run's `articles`. */
export async function* htmlFile(contents: Contents, packed: string[][]): AsyncGenerator<string> {
  const bundled = (name: string): Promise<string> =>
    readFile(new URL(`../page/${name}`, import.meta.url), "utf8");
  const [script, styles] = await Promise.all([bundled("main.js"), bundled("main.css")]);
  const digest = createHash("sha256").update(script).digest("base64");
  const data = (id: string, base64: string): string =>
    `<script type="text/plain" id="${id}">${base64}</script>\n`;

  // The policy lets the browser run this one script, and fetch nothing.
  yield `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-${digest}'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>sumscope report</title>
<link rel="icon" href="data:,">
<style>${styles}</style>
<div id="app"><p class="waiting">Opening the report… <noscript>It needs JavaScript.</noscript></p></div>
`;
  yield data(CONTENTS_ELEMENT, await pack(JSON.stringify(contents)));
  yield `<script>${script}</script>\n`;
  // The articles come last: they are most of the file, and the map does not wait for them.
  for (const [run, { articles }] of contents.runs.entries()) {
    for (const [i, document] of articles.entries()) yield data(articleElement(run, document), packed[run][i]);
  }
}
