/**
 * Splits a summary into blocks, and removes the Markdown and other marks that a chat model puts around its words. Only
 * recognized markup is removed, so an unknown construct never causes a word to be lost.
 */
/* eslint-disable no-control-regex -- removed markup is masked with control characters, to preserve offsets */
import type { Span } from "../../text/span.js";

/** A block of the summary's text. `places` holds each character's offset in the summary. */
export interface TextBlock {
  kind: "paragraph" | "item" | "heading" | "header" | "row";
  text: string;
  places: number[];
}

/** A span that is removed before the text is split into sentences. */
export interface ExcludedSpan extends Span {
  kind: keyof typeof EXCLUDED_PATTERNS | "code" | "number";
}

/**
 * `MASKED` replaces removed characters, and `BREAK` replaces a mark that ends a block, so all offsets are preserved.
 */
const [MASKED, BREAK] = ["\0", "\x01"];

const REFERENCE = String.raw`(?:source|doc(?:ument)?|passage|context|chunk|ref(?:erence)?|citation|cite)s?`;
const NUMBERS = String.raw`\d{1,3}(?:(?: ?[,;–-] ?| and | & )(?:${REFERENCE} ?)?\d{1,3}){0,9}`;
const EXCLUDED_PATTERNS = {
  // The chat template may have written the opening tag itself, so a lone closing tag also ends the reasoning.
  thought: /^\s*<(think|thinking|thought|reasoning)>[^]*?(?:<\/\1>|$)|^(?:(?!<think>)[^])*?<\/think>/gi,
  mark: new RegExp(
    [
      String.raw` ?\[\^?${NUMBERS}\](?:\(\S{1,300}\))?`,
      String.raw` ?[[(]${REFERENCE}(?:[ _:#-]{0,2}${NUMBERS}|: ?[\w./-]{1,60})[\])]`,
      String.raw` ?【\d[\d:]{0,9}(?:†[\w.-]{0,60})?】`,
      String.raw`(?<=[.,;]|\p{L}{4})[⁰¹²³⁴-⁹]{1,3}`,
    ].join("|"),
    "giu",
  ),
  address: /(?<!\]\()<?\bhttps?:\/\/[^\s\0<>]*[^\s\0<>.,;:!?)\]]>?/g,
};

const FENCE = /^[ \t]{0,8}(`{3,}|~{3,})[ \t]*([\w+#-]{0,20})[ \t]*\r?$/gm;
const PROSE_FENCE = /^(?:|markdown|md|text|txt|plain|plaintext|summary)$/i;
const BREAKS = /<n>|<br ?\/?>|<\/?(?:p|li|ul|ol|div|h[1-6]|tr|table|blockquote)>/gi;
const INLINE = new RegExp(
  [
    /<\/?(?:[abisu]|em|strong|span|code|su[bp]|mark|t[dh]|summary|answer|think)(?: [\w-]+="[^"\n]{0,300}"){0,4}>/,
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
export function* blocksOf(summary: string): Generator<TextBlock | ExcludedSpan> {
  const { text, excluded } = maskMarkup(summary);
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

function maskMarkup(summary: string): { text: string; excluded: ExcludedSpan[] } {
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
  ): string {
    excluded.push({ kind, start: index + found.search(/\S/), end: index + found.trimEnd().length });
    return filler;
  }

  mask(EXCLUDED_PATTERNS.thought, (found) => exclude("thought", found));
  for (const code of codeIn(text)) excluded.push({ kind: "code", ...code });
  const parts = excluded.filter(({ kind }) => kind === "code");
  text = parts
    .map(({ start, end }, i) => text.slice(parts[i - 1]?.end ?? 0, start) + BREAK.repeat(end - start))
    .join("")
    .concat(text.slice(parts.at(-1)?.end ?? 0));
  mask(FENCE, () => MASKED);
  mask(EXCLUDED_PATTERNS.mark, (found) => exclude("mark", found));
  mask(BREAKS, () => BREAK);
  mask(INLINE, () => MASKED);
  mask(EXCLUDED_PATTERNS.address, (found) => exclude("address", found));

  // In the middle of a line, a number opens an item only if it is the next number of a list.
  let last = 0;
  mask(ITEM_NUMBER, (found) => {
    const number = Number(found[1]);
    const before = text.slice(Math.max(0, found.index - 24), found.index);
    const opensLine = /(?:^|[\n\r\x01])[\s\0>#]*$/.test(before);
    if (!opensLine && !(number === 1 ? /[:.][\s\0]+$/.test(before) : last > 0 && number === last + 1)) return;
    last = number;
    return exclude("number", found, BREAK);
  });
  return { text, excluded: excluded.sort((a, b) => a.start - b.start) };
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
