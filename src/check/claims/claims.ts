/** Splits a summary into claims. Every word of the summary is either in a claim or skipped for a stated reason. */
import { splitSentences } from "../../text/sentences.js";
import type { Span } from "../../text/span.js";
import { isJson } from "../json-records.js";
import { SourceLookup } from "../sources.js";
import { isFragment, isVerb, taggedWordsOf } from "./grammar.js";
import { blocksOf, type ExcludedSpan, NUMBERS, numbersIn, REFERENCE, type TextBlock } from "./markup.js";
import { MAX_REMARK_CHARACTERS, topicSaidToBeAbsent } from "./remarks.js";
import { type AnswerSetting, isGeneric, isSmallTalk } from "./small-talk.js";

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
  /** The citation marks in the claim, or right after it. */
  marks: Mark[];
  /** `cite` adds this, where the claim has no clear meaning alone. */
  context?: ClaimContext;
}

/** The context only goes in front of the claim. It is never part of the passage, so it is never evidence. */
export interface ClaimContext {
  /** The question, or earlier sentences, in order. */
  before: string[];
  /** Whether the claim has too few words of its own to find evidence by, so that the context's words must help. */
  guidesSearch: boolean;
  /** The evidence of the earlier sentences. The judge needs it, since it now reads those sentences too. */
  evidence: number[];
}

/** A span of the summary that names sources, by their numbers, ids or titles. */
export interface Mark extends Span {
  names: string[];
}

export interface SkippedSpan extends Span {
  kind: "no-claim" | "unreadable";
  reason: string;
  /** Present for a citation mark. */
  names?: string[];
  /** Present for a fence of code, which passes if a source has this text. */
  code?: string;
}

export type Part = Claim | SkippedSpan;

const REASONS: Record<ExcludedSpan["kind"] | "talk" | "refusal" | "title" | "label" | "json", string> = {
  thought: "It is the model's reasoning, not its answer.",
  mark: "It is a citation mark.",
  address: "It is an address that a source has.",
  sources: "It names sources.",
  json: "It is JSON, whose syntax the judge cannot read. Pass the field that holds the answer's text.",
  number: "It numbers an item of a list.",
  code: "It is code that no source has, and the judge cannot read code.",
  talk: "It speaks only of the answer itself.",
  refusal: "It declines to answer.",
  title: "It names a topic, and asserts nothing.",
  label: "It is a label, and is read with each value under it.",
};

/** Matches a point where a remark about the source may end and a claim may begin. */
const CLAUSE_BOUNDARY =
  /(?:[,;:]| [–—-]) (?=(?:but|although|though|and|so|yet|however|only|because|which|while)\b)|(?:[;:]| [–—-]) | (?=but |because )/i;
const HAS_WORD = /[\p{L}\p{N}]/u;
/** Matches an opening that only names a source, such as "According to Source 1," or "Source 2 states that". */
const ATTRIBUTION = new RegExp(
  String.raw`^(?:(?:according to|as (?:stated|mentioned|noted|described) in|based on|per) ${REFERENCE} #?${NUMBERS},? |${REFERENCE} #?${NUMBERS} (?:also )?(?:state|say|note|mention|indicate|explain|confirm|report)s? that )(?=.*[\p{L}\p{N}])`,
  "iu",
);
const NO_SETTING: AnswerSetting = { sources: new SourceLookup() };

export function claimsOf(summary: string): Claim[] {
  return [...partsOf(summary)].filter((part) => "statement" in part);
}

/** Gives each claim its citation marks. A mark belongs to the last claim that starts before it, or else to the first. */
export function attachMarks(parts: Part[]): void {
  const claims = parts.filter((part) => "statement" in part);
  const marks = parts
    .filter((part) => "reason" in part)
    .flatMap(({ start, end, names }) => (names ? { start, end, names } : []));
  let at = 0;
  for (const mark of marks.sort((a, b) => a.start - b.start)) {
    while (at + 1 < claims.length && originOf(claims[at + 1]).start <= mark.start) at++;
    claims[at]?.marks.push(mark);
  }
}

/**
 * Yields the claims in order, and the skipped spans. A citation mark inside a claim is yielded as a skipped span too.
 */
export function* partsOf(summary: string, setting = NO_SETTING): Generator<Part> {
  if (isJson(summary)) {
    yield skippedSpan({ start: summary.search(/\S/), end: summary.trimEnd().length }, "json");
    return;
  }
  const blocks: TextBlock[] = [];
  for (const block of blocksOf(summary, setting.sources)) {
    if ("text" in block) blocks.push(block);
    else if (block.kind === "code")
      yield { ...skippedSpan(block, "code"), code: contentOfFence(summary.slice(block.start, block.end)) };
    else yield { ...skippedSpan(block, block.kind), names: block.names };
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
        // A column's name is read with its cells. If a column has none, the header itself must be checked.
        const firstRow = rowCellsOf(proseOf(blocks[i + 1]));
        const isRead = columns.every((name, column) => isGeneric(name) || firstRow[column]);
        parts = [isRead ? skippedSpan(originOf(prose), "label") : rowOf(prose, [])];
      } else if (isRow) parts = [rowOf(prose, columns)];
      else if (!isHeading) parts = sentenceOf(prose, setting, label);

      const labelled = parts.some((part) => "statement" in part && part.statement.startsWith(`${label}: `));
      if (heading) yield headingOf(heading, labelled, setting);
      yield* parts;
      heading = isHeading ? prose : undefined;
      if (isHeading && !isGeneric(prose.text) && !isSmallTalk(prose.text, setting))
        label = withoutColon(prose);
    }
  }
  if (heading) yield headingOf(heading, false, setting);
}

/** Maps a span of the prose back to the span of the summary that it came from. */
export function originOf({ origins }: Prose, { start, end }: Span = { start: 0, end: origins.length }): Span {
  return { start: origins[start].start, end: origins[end - 1].end };
}

export function sliceProse({ text, origins }: Prose, start: number, end?: number): Prose {
  return { text: text.slice(start, end), origins: origins.slice(start, end) };
}

function skippedSpan({ start, end }: Span, why: keyof typeof REASONS): SkippedSpan {
  return {
    start,
    end,
    kind: why === "code" || why === "json" ? "unreadable" : "no-claim",
    reason: REASONS[why],
  };
}

function contentOfFence(fence: string): string {
  return fence.replace(/^.*\r?\n?/, "").replace(/(?:^|\n)[ \t]*(?:`{3,}|~{3,})$/, "");
}

function needsLabel(text: string): boolean {
  return /^\p{Ll}/u.test(text) || isFragment(text);
}

const withoutColon = ({ text }: Prose): string => text.replace(/ ?:$/, "");

/** Classifies a heading, or a sentence that ends in a colon. `labels` is true if the next claim uses it as a label. */
function headingOf(heading: Prose, labels: boolean, setting: AnswerSetting): Part {
  const [text, place] = [withoutColon(heading), originOf(heading)];
  if (isSmallTalk(text, setting)) return skippedSpan(place, "talk");
  if (isGeneric(text)) return skippedSpan(place, "title");
  if (labels && (text.split(" ").length <= 2 || isFragment(text))) return skippedSpan(place, "label");
  return { ...heading, statement: text, marks: [] };
}

function sentenceOf(sentence: Prose, setting: AnswerSetting, label?: string): Part[] {
  const { text } = sentence;
  if (isSmallTalk(text, setting)) return [skippedSpan(originOf(sentence), "talk")];

  const [attribution] = ATTRIBUTION.exec(text) ?? [];
  if (attribution) {
    const place = originOf(sentence, { start: 0, end: attribution.trimEnd().length });
    const parts = splitSourceRemark(sliceProse(sentence, attribution.length), setting);
    parts.find((part) => "statement" in part)?.marks.push({ ...place, names: numbersIn(attribution) });
    return [skippedSpan(place, "sources"), ...parts];
  }

  // A lead-in on the same line, such as "In short:", is skipped. A label such as "Status:" stays if its value needs it.
  const [opening = "", leadIn] = /^([^:]{1,160}): (?=.*[\p{L}\p{N}])/u.exec(text) ?? [];
  const rest = sliceProse(sentence, opening.length);
  if (leadIn && (isSmallTalk(leadIn, setting) || (isGeneric(leadIn) && !needsLabel(rest.text)))) {
    const place = originOf(sentence, { start: 0, end: opening.length - 1 });
    return [skippedSpan(place, "title"), ...splitSourceRemark(rest, setting, label)];
  }
  return splitSourceRemark(sentence, setting, label);
}

/**
 * Returns a sentence as one part, unless the sentence joins a remark about the source to an assertion. Such a sentence
 * is split, so that each half is judged for what it is.
 */
function splitSourceRemark(sentence: Prose, setting: AnswerSetting, label?: string): Part[] {
  const { text } = sentence;
  const boundary = text.length <= MAX_REMARK_CHARACTERS && clauseBoundaryIn(text);
  const halves = boundary
    ? [sliceProse(sentence, 0, boundary.start), sliceProse(sentence, boundary.end)]
    : [];
  const [absent, ...inHalves] = [sentence, ...halves].map((part) => topicSaidToBeAbsent(part.text));
  if (boundary && [absent, ...inHalves].some((topic) => topic !== undefined))
    return halves.filter((half) => HAS_WORD.test(half.text)).flatMap((half) => sentenceOf(half, setting));

  if (absent === "") return [skippedSpan(originOf(sentence), "refusal")];
  // Of a remark, the judge reads only the topic. So a remark takes no label, and its heading is checked by itself.
  if (absent) return [{ ...sentence, statement: text, absent, marks: [] }];
  return [{ ...sentence, statement: label && needsLabel(text) ? `${label}: ${text}` : text, marks: [] }];
}

function clauseBoundaryIn(text: string): Span | undefined {
  const hasVerb = (part: string): boolean => taggedWordsOf(part).some(isVerb);
  const joinsClauses = ({ index }: RegExpExecArray): boolean =>
    hasVerb(text.slice(0, index)) && hasVerb(text.slice(index));
  // The second search is slow, and matters only in a remark.
  const found =
    CLAUSE_BOUNDARY.exec(text) ??
    (topicSaidToBeAbsent(text) && [...text.matchAll(/ and /g)].find(joinsClauses));
  return found ? { start: found.index, end: found.index + found[0].length } : undefined;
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
  return { ...row, statement, marks: [] };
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
