/** The HTML around a page. No Node imports: the live page writes a report with it too. */
import { articleElement, CONTENTS_ELEMENT } from "./contents.js";

export interface Bundle {
  script: string;
  styles: string;
  /** The script's SHA-256, in base64. */
  digest: string;
}

/** The policy lets the browser run this one script, and fetch nothing but what `connects` names. */
function opening({ styles, digest }: Bundle, title: string, connects: "none" | "self"): string {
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

/** The data is gzip in base64, an alphabet in which no text is markup. */
export function* reportMarkup(
  bundle: Bundle,
  contents: string,
  articles: PackedArticle[],
): Generator<string> {
  const data = (id: string, packed: string): string =>
    `<script type="text/plain" id="${id}">${packed}</script>\n`;
  yield opening(bundle, "sumscope report", "none");
  yield data(CONTENTS_ELEMENT, contents);
  yield `<script>${bundle.script}</script>\n`;
  // The articles come last: they are most of the file, and the map does not wait for them.
  for (const { run, document, packed } of articles) yield data(articleElement(run, document), packed);
}

export function liveMarkup(bundle: Bundle): string {
  return `${opening(bundle, "sumscope", "self")}<script>${bundle.script}</script>\n`;
}
