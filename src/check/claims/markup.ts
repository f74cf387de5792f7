/**
 * Splits a summary into blocks, and removes the Markdown and other marks that a chat model puts around its words. Only
 * recognized markup is removed, so an unknown construct never causes a word to be lost.
 */
/* eslint-disable no-control-regex -- removed markup is masked with control characters, to preserve offsets */
import type { Span } from "../../text/span.js";
import type { SourceLookup } from "../sources.js";

/** A block of the summary's text. `places` holds each character's offset in the summary. */
export interface TextBlock {
  kind: "paragraph" | "item" | "heading" | "header" | "row";
  text: string;
  places: number[];
}

/** A span that is removed before the text is split into sentences. */
export interface ExcludedSpan extends Span {
  kind: "thought" | "mark" | "address" | "code" | "number" | "sources";
  /** The numbers, ids or titles by which a citation mark names sources. */
  names?: string[];
}

/**
 * `MASKED` replaces removed characters, and `BREAK` replaces a mark that ends a block, so all offsets are preserved.
 */
const [MASKED, BREAK] = ["\0", "\x01"];

export const REFERENCE = String.raw`(?:source|doc(?:ument)?|passage|context|chunk|ref(?:erence)?|citation|cite)s?`;
export const NUMBERS = String.raw`\d{1,3}(?:(?: ?[,;–-] ?| and | & )(?:${REFERENCE} ?)?\d{1,3}){0,9}`;
/** Reasoning is set aside only at the very start, and only from its own opening tag. */
const THOUGHT = /^\s*<(think|thinking|thought|reasoning)>[^]*?(?:<\/\1>|$)/gi;
const NUMBERED_MARK = new RegExp(
  [
    String.raw` ?\[\^?${NUMBERS}\](?:\(\S{1,300}\))?`,
    String.raw` ?[[(]${REFERENCE}[ _:#-]{0,2}${NUMBERS}[\])]`,
    String.raw` ?【\d[\d:]{0,9}(?:†[\w.-]{0,60})?】`,
    String.raw`(?<=[.,;]|\p{L}{4})[⁰¹²³⁴-⁹]{1,3}`,
  ].join("|"),
  "giu",
);
/** Matches brackets that are a citation mark if they hold the ids or titles of sources. */
const NAMED_MARK = new RegExp(
  String.raw` ?(?:\[(?:${REFERENCE}: ?)?([^[\]\n]{1,300})\](?!\()|\(${REFERENCE}: ?([^()\n]{1,300})\))`,
  "gi",
);
/** Matches the label of a closing list of sources, and the lines that follow it. */
const SOURCE_LIST =
  /^[ \t#*_]{0,12}(?:sources?|references?|citations?)[*_]{0,2}(?::[*_]{0,2}|(?=\r?$))([^]*)/gim;
const ADDRESS = /(?<!\]\()<?\bhttps?:\/\/[^\s\0<>]*[^\s\0<>.,;:!?)\]]>?/g;

const FENCE = /^[ \t]{0,8}(`{3,}|~{3,})[ \t]*([\w+#-]{0,20})[ \t]*\r?$/gm;
const PROSE_FENCE = /^(?:|markdown|md|text|txt|plain|plaintext|summary)$/i;
const BREAKS = /<n>|<br ?\/?>|<\/?(?:p|li|ul|ol|div|h[1-6]|tr|table|blockquote)>/gi;
const INLINE = new RegExp(
  [
    /<\/?(?:[abisu]|em|strong|span|code|su[bp]|mark|t[dh]|summary|answer|think)(?: (?:href|class|id|style|target|rel)="[^"\n]{0,300}"){0,4}>/,
    /!?\[(?=[^[\]\n]{0,300}\]\([^\s)]{0,2000}\))|\]\([^\s)]{0,2000}\)/,
    /(?<![\p{L}\d])[*_]{1,3}(?=[^\s*_])|(?<=[^\s*_])[*_]{1,3}(?![\p{L}\d])/u,
    /`|~~|\\(?=[!-/:-@[-`{-~])|[\ufeff\u200b]/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "giu",
);
const OPENING = /^[\s\0>]*(?:(?<bullet>[-+*•◦▪‣·–—] +(?:\[[ x]\] )?)|(?<hashes>#{1,6} +))?/;
const BOLD_LINE = /^\s*(?:\*\*|__)[^*_\n]*[^*_\n.!?](?:\*\*|__):?\s*$/;
const DELIMITER_ROW = /^[\s|:]*-[\s|:-]*$/;
/**
 * Matches a number that may open a list item. After a word such as "is" or "of", a number more likely ends a sentence.
 */
const ITEM_NUMBER =
  /(?<=^|[\s\0\x01])(?<!\b(?:is|are|was|were|to|of|by|at|in|on|from|than|about|only|no\.|number) )\(?(\d{1,2})[.)](?=[ \t]+\S)/gi;

/** Yields the summary's text blocks and excluded spans, in the summary's order. */
export function* blocksOf(summary: string, sources: SourceLookup): Generator<TextBlock | ExcludedSpan> {
  const { text, excluded } = maskMarkup(summary, sources);
  const lines = Array.from(text.matchAll(/[^\n\r\x01]*(?:\r\n|[^]|$)/g));
  let open: TextBlock | undefined;
  let [inTable, next] = [false, 0];

  for (const [i, { 0: line, index }] of lines.entries()) {
    const { 0: opening, groups } = OPENING.exec(line)!;
    const hasWords = /[\p{L}\p{N}]/u.test(line);
    const isHeader = line.includes("|") && !inTable && DELIMITER_ROW.test(lines[i + 1]?.[0] ?? "");
    inTable = isHeader || (inTable && line.includes("|"));

    let kind: TextBlock["kind"] = groups!.bullet || text[index - 1] === BREAK ? "item" : "paragraph";
    if (groups!.hashes || BOLD_LINE.test(summary.slice(index, index + line.length))) kind = "heading";
    if (inTable || /^\s*\|/.test(line)) kind = isHeader ? "header" : "row";

    // Only a paragraph line can continue the previous block.
    if (open && (!hasWords || kind !== "paragraph" || !["paragraph", "item"].includes(open.kind))) {
      yield open;
      open = undefined;
    }
    while (excluded[next]?.start < index + line.length) yield excluded[next++];
    if (!hasWords) continue;
    open ??= { kind, text: "", places: [] };
    for (const { 0: run, index: at } of line.slice(opening.length).matchAll(/[^\0\x01]+/g)) {
      open.text += run;
      for (let unit = 0; unit < run.length; unit++) open.places.push(index + opening.length + at + unit);
    }
  }
  if (open) yield open;
}

function maskMarkup(summary: string, sources: SourceLookup): { text: string; excluded: ExcludedSpan[] } {
  const excluded: ExcludedSpan[] = [];
  let text = summary;
  /** Overwrites each match with the character that `filler` returns. A match stays if `filler` returns undefined. */
  function mask(pattern: RegExp, filler: (found: RegExpExecArray) => string | undefined): void {
    let [result, end] = ["", 0];
    for (const found of text.matchAll(pattern)) {
      result += text.slice(end, found.index) + (filler(found)?.repeat(found[0].length) ?? found[0]);
      end = found.index + found[0].length;
    }
    text = result + text.slice(end);
  }
  function exclude(
    kind: ExcludedSpan["kind"],
    { 0: found, index }: RegExpExecArray,
    filler = MASKED,
    names?: string[],
  ): string {
    excluded.push({ kind, start: index + found.search(/\S/), end: index + found.trimEnd().length, names });
    return filler;
  }

  mask(THOUGHT, (found) => exclude("thought", found));
  for (const code of codeIn(text)) excluded.push({ kind: "code", ...code });
  const parts = excluded.filter(({ kind }) => kind === "code");
  text = parts
    .map(({ start, end }, i) => text.slice(parts[i - 1]?.end ?? 0, start) + BREAK.repeat(end - start))
    .join("")
    .concat(text.slice(parts.at(-1)?.end ?? 0));
  mask(FENCE, () => MASKED);
  for (const line of sourceListIn(text, sources)) {
    excluded.push({ kind: "sources", ...line });
    text = text.slice(0, line.start) + BREAK.repeat(line.end - line.start) + text.slice(line.end);
  }
  mask(NUMBERED_MARK, (found) => exclude("mark", found, MASKED, numbersIn(found[0])));
  mask(NAMED_MARK, (found) => {
    const names = sourceNamesIn(found[1] ?? found[2], sources);
    return names && exclude("mark", found, MASKED, names);
  });
  mask(BREAKS, () => BREAK);
  mask(INLINE, () => MASKED);
  // An address that no source has may be invented, so it stays in its claim.
  mask(ADDRESS, (found) => {
    const address = summary.slice(found.index, found.index + found[0].length).replace(/^<|>$/g, "");
    return (sources.named(address) ?? sources.find(address)) === undefined
      ? undefined
      : exclude("address", found);
  });

  // A number opens an item only if it starts or continues a list. Any other, such as "25.", may be the answer itself.
  const listed = new Set([0]);
  let last = 0;
  mask(ITEM_NUMBER, (found) => {
    const number = Number(found[1]);
    const before = text.slice(Math.max(0, found.index - 24), found.index);
    const opensItem = /(?:^|[\n\r\x01])[\s\0>#]*$/.test(before)
      ? listed.has(number - 1)
      : number === 1
        ? /[:.][\s\0]+$/.test(before)
        : last > 0 && number === last + 1;
    if (!opensItem) return undefined;
    listed.add((last = number));
    return exclude("number", found, BREAK);
  });
  return { text, excluded: excluded.sort((a, b) => a.start - b.start) };
}

/** Returns the numbers that a mark such as "[1, 3-5]" names. */
export function numbersIn(mark: string): string[] {
  // In "【4:0†source】" only the last number is the source's, and a link's address has none.
  const plain = mark.normalize("NFKC").replace(/\]\(.*|†.*|(?<=【)[\d:]*:/g, "");
  return Array.from(plain.matchAll(/(\d+)(?: ?[–-] ?(\d+))?/g)).flatMap(([, first, last = first]) =>
    Array.from({ length: Math.max(1, Math.min(20, Number(last) - Number(first) + 1)) }, (_, i) =>
      String(Number(first) + i),
    ),
  );
}

/** Returns the names in a list such as "a.pdf, b.pdf", if each is the number, the id or the title of a source. */
function sourceNamesIn(list: string, sources: SourceLookup): string[] | undefined {
  const bare = (name: string): string =>
    name
      .replace(/^[\s*_`"“<[]+|[\s*_`"”>\].]+$/g, "")
      .replace(new RegExp(`^${REFERENCE} (?=\\d+$)`, "i"), "");
  return [[list], list.split(/[,;]| and /)]
    .map((names) => names.map(bare))
    .find((names) => names.every((name) => sources.named(name) !== undefined));
}

/** Yields the lines of a closing list of sources that hold nothing but sources' names. Any other line is checked. */
function* sourceListIn(text: string, sources: SourceLookup): Generator<Span> {
  const [list] = text.matchAll(SOURCE_LIST);
  if (!list) return;
  const first = list.index + list[0].length - list[1].length;
  // The marks of a list item, or the number of a reference, may stand before the name.
  for (const line of list[1].matchAll(
    /^[ \t]*(?:[-+*•] |\d{1,3}[.)] |\[\d{1,3}\]:? (?=\S))?(\S.{0,600})$/gm,
  )) {
    if (!sourceNamesIn(line[1], sources)) return;
    const start = first + line.index;
    yield { start: start + line[0].search(/\S/), end: start + line[0].trimEnd().length };
  }
}

/** Yields the span of each fenced code block whose language is not prose, including its closing fence. */
function* codeIn(text: string): Generator<Span> {
  let start: number | undefined;
  for (const { 0: line, 2: language, index } of text.matchAll(FENCE)) {
    if (start === undefined && !PROSE_FENCE.test(language)) start = index;
    else if (start !== undefined && !language) {
      yield { start, end: index + line.trimEnd().length };
      start = undefined;
    }
  }
  if (start !== undefined) yield { start, end: text.trimEnd().length };
}
