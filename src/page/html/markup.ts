/**
 * Writes the HTML that wraps a page. This file imports nothing from Node, because the live page also uses it
 * to save a report.
 */
import { articleElement, CONTENTS_ELEMENT } from "./contents.js";

export interface Bundle {
  script: string;
  styles: string;
  /** The script's SHA-256, in base64. */
  digest: string;
}

/**
 * The content security policy lets the browser run only the bundled script, and connect only to what
 * `connects` names.
 */
function pageHead({ styles, digest }: Bundle, title: string, connects: "none" | "self"): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; connect-src '${connects}'; script-src 'sha256-${digest}'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="data:,">
<style>${styles}</style>
<div id="app"><p class="waiting">Opening the page… <noscript>It needs JavaScript.</noscript></p></div>
`;
}

export interface PackedArticle {
  run: number;
  document: number;
  packed: string;
}

/**
 * Yields a report's HTML in parts. The data is gzipped and base64-encoded, so no text in it can be read as
 * markup.
 */
export function* reportMarkup(
  bundle: Bundle,
  contents: string,
  articles: PackedArticle[],
): Generator<string> {
  const data = (id: string, packed: string): string =>
    `<script type="text/plain" id="${id}">${packed}</script>\n`;
  yield pageHead(bundle, "sumscope report", "none");
  yield data(CONTENTS_ELEMENT, contents);
  yield `<script>${bundle.script}</script>\n`;
  // The articles come last, because they make up most of the file and the map can be drawn without them.
  for (const { run, document, packed } of articles) yield data(articleElement(run, document), packed);
}

export function liveMarkup(bundle: Bundle): string {
  return `${pageHead(bundle, "sumscope", "self")}<script>${bundle.script}</script>\n`;
}
