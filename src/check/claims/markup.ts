/**
 * A summary's blocks, without the Markdown and the marks that a chat model puts around its words. It only ever strikes
 * out what it knows, so no word is lost to a construct that it does not know.
 */
/* eslint-disable no-control-regex -- what is struck out is blanked with control characters, which keeps every offset */
import type { Span } from "../../text/span.js";

/** Text of the summary, with the place of each of its characters there. */
export interface TextBlock {
  kind: "paragraph" | "item" | "heading" | "header" | "row";
  text: string;
  places: number[];
}

/** Words that are set aside before any sentence is looked for. */
export interface Aside extends Span {
  kind: keyof typeof ASIDES | "code" | "number";
}

/** Stand in for what is struck out, and for a mark that ends a block. Every offset stays as it is. */
const [STRUCK, BREAK] = ["\0", "\x01"];

const REFERENCE = String.raw`(?:source|doc(?:ument)?|passage|context|chunk|ref(?:erence)?|citation|cite)s?`;
const NUMBERS = String.raw`\d{1,3}(?:(?: ?[,;–-] ?| and | & )(?:${REFERENCE} ?)?\d{1,3}){0,9}`;
const ASIDES = {
  // A chat template may have opened the thoughts itself.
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
/** A number that may open an item. After one of those words, it more likely ends a sentence. */
const ITEM_NUMBER =
  /(?<=^|[\s\0\x01])(?<!\b(?:is|are|was|were|to|of|by|at|in|on|from|than|about|only|no\.|number) )\(?(\d{1,2})[.)](?=[ \t]+\S)/gi;

/** In the summary's order. */
export function* blocksOf(summary: string): Generator<TextBlock | Aside> {
  const { text, asides } = struck(summary);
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

    // Only a paragraph's line goes on with the block before it.
    if (open && (!hasWords || kind !== "paragraph" || !["paragraph", "item"].includes(open.kind))) {
      yield open;
      open = undefined;
    }
    while (asides[next]?.start < index + line.length) yield asides[next++];
    if (!hasWords) continue;
    open ??= { kind, text: "", places: [] };
    for (const { 0: run, index: at } of line.slice(opening.length).matchAll(/[^\0\x01]+/g)) {
      open.text += run;
      for (let unit = 0; unit < run.length; unit++) open.places.push(index + opening.length + at + unit);
    }
  }
  if (open) yield open;
}

function struck(summary: string): { text: string; asides: Aside[] } {
  const asides: Aside[] = [];
  let text = summary;
  /** `filler` says what takes the place of a match, if anything does. */
  function strike(pattern: RegExp, filler: (found: RegExpExecArray) => string | undefined): void {
    let [result, end] = ["", 0];
    for (const found of text.matchAll(pattern)) {
      result += text.slice(end, found.index) + (filler(found)?.repeat(found[0].length) ?? found[0]);
      end = found.index + found[0].length;
    }
    text = result + text.slice(end);
  }
  function setAside(kind: Aside["kind"], { 0: found, index }: RegExpExecArray, filler = STRUCK): string {
    asides.push({ kind, start: index + found.search(/\S/), end: index + found.trimEnd().length });
    return filler;
  }

  strike(ASIDES.thought, (found) => setAside("thought", found));
  for (const code of codeIn(text)) asides.push({ kind: "code", ...code });
  const parts = asides.filter(({ kind }) => kind === "code");
  text = parts
    .map(({ start, end }, i) => text.slice(parts[i - 1]?.end ?? 0, start) + BREAK.repeat(end - start))
    .join("")
    .concat(text.slice(parts.at(-1)?.end ?? 0));
  strike(FENCE, () => STRUCK);
  strike(ASIDES.mark, (found) => setAside("mark", found));
  strike(BREAKS, () => BREAK);
  strike(INLINE, () => STRUCK);
  strike(ASIDES.address, (found) => setAside("address", found));

  // Within a line, a number opens an item only if it is the next of a list.
  let last = 0;
  strike(ITEM_NUMBER, (found) => {
    const number = Number(found[1]);
    const before = text.slice(Math.max(0, found.index - 24), found.index);
    const opensLine = /(?:^|[\n\r\x01])[\s\0>#]*$/.test(before);
    if (!opensLine && !(number === 1 ? /[:.][\s\0]+$/.test(before) : last > 0 && number === last + 1)) return;
    last = number;
    return setAside("number", found, BREAK);
  });
  return { text, asides: asides.sort((a, b) => a.start - b.start) };
}

/** Each fence that names a language other than prose, up to the fence that closes it. */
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
