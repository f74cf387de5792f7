/** What a summary asserts: its sentences, without the Markdown and the small talk that a chat model puts around them. */
import type { Nodes, PhrasingContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { splitSentences } from "./sentences.js";
import type { Span } from "./span.js";

/** Text without its markup, in NFC and on one line. */
export interface Prose {
  text: string;
  /** For each index of `text`, the stretch of the summary that it came from. */
  origins: Span[];
}

/** In plain text, an indented paragraph is no code, and a line that starts with `<` is no HTML. */
const PLAIN_BLOCKS = { extensions: [{ disable: { null: ["codeIndented", "htmlFlow"] } }] };
/** Markdown's rules take quadratic time on some paragraphs, so a long text is parsed in parts, cut at blank lines. */
const PART = /[^]{1,8000}(?:$|\n\s*\n)|[^]{1,8000}(?:(?<=[.!?])\s|\n)|[^]{1,8000}\s|[^]{1,8000}/gu;

const LEAD_IN =
  /^(?:(?:sure|certainly|of course|okay)\W+)?(?:(?:here|below)(?: is|['’]s| are)\b[^:]{0,120}\b(?:summary|points|overview)\b[^:]{0,120}|summary|tl;dr|in (?:short|summary)):\s*/i;
const SMALL_TALK =
  /^(?:(?:sure|certainly|of course|okay)\W*$|(?:here|below)(?: is|['’]s) (?:a|the|my|your)\b.{0,30}\bsummary\b|i hope (?:this|that)\b|(?:please )?let me know\b|\(?word count\b|\(\d+ words\)$)/i;
const POINTER = /^(?:see|visit|read more|more|sources?|link)\b/i;
const URL = /\bhttps?:\/\/\S*[^\s.,;:!?)]/g;

/** Each sentence or list item. Headings, labels, lead-ins, code and links' addresses are left out. */
export function claimsOf(summary: string): Prose[] {
  const blocks = [...summary.replace(/(?<=^[ \t]{0,16})[•◦▪‣·–—](?= )/gm, "-").matchAll(PART)].flatMap(
    (part) =>
      paragraphsOf(fromMarkdown(part[0], PLAIN_BLOCKS)).map((paragraph) => keptOf(paragraph, part.index)),
  );
  return blocks.flatMap(({ pieces, links }) => {
    const { text, origins } = joined(summary, pieces);
    return splitSentences(text).flatMap(({ start, end }) => {
      const sentence = tidy({ text: text.slice(start, end), origins: origins.slice(start, end) });
      const claim = sliced(sentence, LEAD_IN.exec(sentence.text)?.[0].length ?? 0);
      if (!/[\p{L}\d]/u.test(claim.text) || claim.text.endsWith(":") || SMALL_TALK.test(claim.text))
        return [];
      const { start: from, end: to } = originOf(claim);
      const linked =
        links.some((at) => from <= at && at <= to + 1) || text.slice(start, end).search(URL) >= 0;
      return linked && POINTER.test(claim.text) ? [] : claim;
    });
  });
}

/** The stretch of the summary that this part of some prose came from. */
export function originOf({ origins }: Prose, { start, end }: Span = { start: 0, end: origins.length }): Span {
  return { start: origins[start].start, end: origins[end - 1].end };
}

export function sliced({ text, origins }: Prose, start: number, end?: number): Prose {
  return { text: text.slice(start, end), origins: origins.slice(start, end) };
}

function paragraphsOf(node: Nodes): PhrasingContent[][] {
  if (node.type === "paragraph") return [node.children];
  return node.type !== "heading" && "children" in node ? node.children.flatMap(paragraphsOf) : [];
}

/** Where a paragraph's words are, and where its links begin. `offset` is that of the part that was parsed. */
function keptOf(paragraph: PhrasingContent[], offset: number): { pieces: Span[]; links: number[] } {
  const [pieces, links]: [Span[], number[]] = [[], []];
  function visit(node: PhrasingContent): void {
    const [start, end] = [node.position!.start, node.position!.end].map((point) => offset + point.offset!);
    if (node.type === "link") links.push(start);
    if ("children" in node) node.children.forEach(visit);
    else if (node.type === "inlineCode") pieces.push({ start: start + 1, end: end - 1 });
    else if (node.type === "break") pieces.push({ start: end - 1, end });
    else if (node.type === "text") pieces.push({ start, end });
  }
  paragraph.slice(Number(isLabel(paragraph))).forEach(visit);
  return { pieces, links };
}

/** Bold words that head an item, as in `**Costs:** they rose`, or that stand alone as a heading. */
function isLabel([first, next]: PhrasingContent[]): boolean {
  if (first.type !== "strong") return false;
  const words = first.children.map((child) => ("value" in child ? child.value : "")).join("");
  const rest = next?.type === "text" ? next.value : undefined;
  const standsAlone = !next || next.type === "break" || /^\r?\n/.test(rest ?? "");
  return (
    words.endsWith(":") ||
    Boolean(rest?.startsWith(":")) ||
    (standsAlone && /^(?:\S+ ){0,7}\S*[^.!?]$/.test(words))
  );
}

function joined(summary: string, pieces: Span[]): Prose {
  return {
    text: pieces.map(({ start, end }) => summary.slice(start, end)).join(""),
    origins: pieces.flatMap(({ start, end }) =>
      Array.from({ length: end - start }, (_, i) => ({ start: start + i, end: start + i + 1 })),
    ),
  };
}

/** As `clean` does it, but keeping track of where each character came from. */
function tidy(raw: Prose): Prose {
  const tidied: Prose = { text: "", origins: [] };
  const bare = raw.text
    .toWellFormed()
    .replace(URL, (url) => " ".repeat(url.length))
    .replace(/^:/, " ");
  // A quotation's markers on later lines count as blank space.
  for (const { 0: found, index } of bare.trimEnd().matchAll(/\s+(?:(?<=\n)[> ]+)?|\P{M}\p{M}{0,8}|\p{M}/gu)) {
    const text = /^\s/.test(found) ? " ".repeat(Number(index > 0)) : found.normalize("NFC");
    tidied.text += text;
    tidied.origins.push(
      ...Array<Span>(text.length).fill(originOf(raw, { start: index, end: index + found.length })),
    );
  }
  return tidied;
}
