/** Splits a summary into claims. Every word of the summary is either in a claim or skipped for a stated reason. */
import { splitSentences } from "../../text/sentences.js";
import type { Span } from "../../text/span.js";
import { type ExcludedSpan, type TextBlock, blocksOf } from "./markup.js";
import { isFragment, isGeneric, isSmallTalk, MAX_REMARK_CHARACTERS, topicSaidToBeAbsent } from "./remarks.js";

/** Text without its markup, in NFC and on one line. */
export interface Prose {
  text: string;
  /** For each index of `text`, the span of the summary that the character came from. */
  origins: Span[];
}

/** A sentence, a list item, a heading or a table row. */
export interface Claim extends Prose {
  /** The statement that the judge checks: the text, with the label or column names that apply to it. */
  statement: string;
  /** The topic that the claim says is missing from the source, if the claim says so. */
  absent?: string;
}

export interface SkippedSpan extends Span {
  kind: "no-claim" | "unreadable";
  reason: string;
}

type Part = Claim | SkippedSpan;

const REASONS: Record<ExcludedSpan["kind"] | "talk" | "refusal" | "title" | "label", string> = {
  thought: "It is the model's reasoning, not its answer.",
  mark: "It is a citation mark.",
  address: "It is a link's address.",
  number: "It numbers an item of a list.",
  code: "It is code, which the judge cannot read.",
  talk: "It speaks only of the answer itself.",
  refusal: "It declines to answer.",
  title: "It names a topic, and asserts nothing.",
  label: "It is a label, and is read with each value under it.",
};

/** Matches a point where a remark about the source may end and a claim may begin. */
const CLAUSE_BOUNDARY =
  /(?:[,;:]| [–—-]) (?=(?:but|although|though|and|so|yet|however|only|because|which|while)\b)|(?:[;:]| [–—-]) | (?=but |because )/i;
const HAS_WORD = /[\p{L}\p{N}]/u;

export function claimsOf(summary: string): Claim[] {
  return [...partsOf(summary)].filter((part) => "statement" in part);
}

/**
 * Yields the claims in order, and the skipped spans. A citation mark inside a claim is yielded as a skipped span too.
 */
export function* partsOf(summary: string): Generator<Part> {
  const blocks: TextBlock[] = [];
  for (const block of blocksOf(summary)) {
    if ("text" in block) blocks.push(block);
    else yield skippedSpan(block, block.kind);
  }

  let columns: string[] = [];
  let label: string | undefined;
  /** The latest heading, which is held back until the next sentence shows whether the heading is used as its label. */
  let heading: Prose | undefined;
  for (const [i, block] of blocks.entries()) {
    const isRow = block.kind === "header" || block.kind === "row";
    if (!isRow) columns = [];
    for (const span of isRow ? [undefined] : splitSentences(block.text)) {
      const prose = proseOf(block, span);
      if (!HAS_WORD.test(prose.text)) continue;
      const isHeading = !isRow && (block.kind === "heading" || prose.text.endsWith(":"));
      if (isHeading || isRow || (block.kind === "paragraph" && !needsLabel(prose.text))) label = undefined;

      let parts: Part[] = [];
      if (block.kind === "header" && blocks[i + 1]?.kind === "row") {
        columns = rowCellsOf(prose);
        parts = [skippedSpan(originOf(prose), "label")];
      } else if (isRow) parts = [rowOf(prose, columns)];
      else if (!isHeading) parts = sentenceOf(prose, label);

      const labelled = parts.some((part) => "statement" in part && part.statement.startsWith(`${label}: `));
      if (heading) yield headingOf(heading, labelled);
      yield* parts;
      heading = isHeading ? prose : undefined;
      if (isHeading && !isGeneric(prose.text) && !isSmallTalk(prose.text)) label = withoutColon(prose);
    }
  }
  if (heading) yield headingOf(heading, false);
}

/** Maps a span of the prose back to the span of the summary that it came from. */
export function originOf({ origins }: Prose, { start, end }: Span = { start: 0, end: origins.length }): Span {
  return { start: origins[start].start, end: origins[end - 1].end };
}

export function sliceProse({ text, origins }: Prose, start: number, end?: number): Prose {
  return { text: text.slice(start, end), origins: origins.slice(start, end) };
}

function skippedSpan({ start, end }: Span, why: keyof typeof REASONS): SkippedSpan {
  return { start, end, kind: why === "code" ? "unreadable" : "no-claim", reason: REASONS[why] };
}

function needsLabel(text: string): boolean {
  return /^\p{Ll}/u.test(text) || isFragment(text);
}

const withoutColon = ({ text }: Prose): string => text.replace(/ ?:$/, "");

/** Classifies a heading, or a sentence that ends in a colon. `labels` is true if the next claim uses it as a label. */
function headingOf(heading: Prose, labels: boolean): Part {
  const [text, place] = [withoutColon(heading), originOf(heading)];
  const words = text.split(" ").length;
  if (isSmallTalk(text)) return skippedSpan(place, "talk");
  if (isGeneric(text)) return skippedSpan(place, "title");
  if (labels && (words <= 2 || isFragment(text))) return skippedSpan(place, "label");
  if (words === 1 && !/\d/.test(text) && isFragment(text)) return skippedSpan(place, "title");
  return { ...heading, statement: text };
}

function sentenceOf(sentence: Prose, label?: string): Part[] {
  const { text } = sentence;
  if (isSmallTalk(text)) return [skippedSpan(originOf(sentence), "talk")];

  // A lead-in on the same line, such as "In short:", is skipped. A label such as "Status:" stays if its value needs it.
  const [opening = "", leadIn] = /^([^:]{1,160}): (?=.*[\p{L}\p{N}])/u.exec(text) ?? [];
  const rest = sliceProse(sentence, opening.length);
  if (leadIn && (isSmallTalk(leadIn) || (isGeneric(leadIn) && !needsLabel(rest.text)))) {
    const place = originOf(sentence, { start: 0, end: opening.length - 1 });
    return [skippedSpan(place, "title"), ...splitSourceRemark(rest, label)];
  }
  return splitSourceRemark(sentence, label);
}

/**
 * Returns a sentence as one part, unless the sentence joins a remark about the source to an assertion. Such a sentence
 * is split, so that the assertion cannot pass the check along with the remark.
 */
function splitSourceRemark(sentence: Prose, label?: string): Part[] {
  const { text } = sentence;
  const boundary = text.length <= MAX_REMARK_CHARACTERS && CLAUSE_BOUNDARY.exec(text);
  const halves = boundary
    ? [sliceProse(sentence, 0, boundary.index), sliceProse(sentence, boundary.index + boundary[0].length)]
    : [];
  const [absent, ...inHalves] = [sentence, ...halves].map((part) => topicSaidToBeAbsent(part.text));
  if (boundary && [absent, ...inHalves].some((topic) => topic !== undefined))
    return halves.filter((half) => HAS_WORD.test(half.text)).flatMap((half) => sentenceOf(half));

  if (absent === "") return [skippedSpan(originOf(sentence), "refusal")];
  const statement = label && needsLabel(text) ? `${label}: ${text}` : text;
  return [{ ...sentence, statement, ...(absent && { absent }) }];
}

function rowCellsOf({ text }: Prose): string[] {
  return text
    .replace(/^\||\|$/g, "")
    .split("|")
    .map((cell) => cell.trim());
}

function rowOf(row: Prose, columns: string[]): Claim {
  const named = rowCellsOf(row).map((cell, i) =>
    cell && !isGeneric(columns[i] ?? "") ? `${columns[i]}: ${cell}` : cell,
  );
  const [first, ...rest] = named.filter(Boolean);
  const statement =
    rest.length > 0
      ? `${first}${first.includes(":") || rest[0].includes(":") ? "," : ":"} ${rest.join(", ")}`
      : first;
  return { ...row, statement };
}

/** Normalizes text as `clean` does, and records where each character came from. */
function proseOf({ text, places }: TextBlock, { start, end }: Span = { start: 0, end: text.length }): Prose {
  const prose: Prose = { text: "", origins: [] };
  const raw = text.slice(start, end).toWellFormed().trimEnd();
  for (const { 0: found, index } of raw.matchAll(/\s+|\P{M}\p{M}{0,8}|\p{M}/gu)) {
    const normalized = /^\s/.test(found) ? " ".repeat(Number(index > 0)) : found.normalize("NFC");
    const origin = { start: places[start + index], end: places[start + index + found.length - 1] + 1 };
    prose.text += normalized;
    for (let unit = 0; unit < normalized.length; unit++) prose.origins.push(origin);
  }
  return prose;
}
