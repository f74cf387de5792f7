/** What a summary asserts. Each of its words is in a claim, or is passed over for a reason. */
import { type Aside, type TextBlock, blocksOf } from "./markup.js";
import { isFragment, isGeneric, isSmallTalk, LONGEST_REMARK, topicSaidToBeAbsent } from "./remarks.js";
import { splitSentences } from "../../text/sentences.js";
import type { Span } from "../../text/span.js";

/** Text without its markup, in NFC and on one line. */
export interface Prose {
  text: string;
  /** For each index of `text`, the stretch of the summary that it came from. */
  origins: Span[];
}

/** A sentence, a list's item, a heading or a table's row. */
export interface Claim extends Prose {
  /** What a judge is asked about: the text, with the label or the columns that it stands under. */
  statement: string;
  /** If it says that the source lacks something, what that is. */
  absent?: string;
}

export interface PassedOver extends Span {
  kind: "no-claim" | "unreadable";
  reason: string;
}

type Part = Claim | PassedOver;

const REASONS: Record<Aside["kind"] | "talk" | "refusal" | "title" | "label", string> = {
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

/** Where a remark on the source may end, and a claim begin. */
const TURN =
  /(?:[,;:]| [–—-]) (?=(?:but|although|though|and|so|yet|however|only|because|which|while)\b)|(?:[;:]| [–—-]) | (?=but |because )/i;
const HAS_WORD = /[\p{L}\p{N}]/u;

export function claimsOf(summary: string): Claim[] {
  return [...partsOf(summary)].filter((part) => "statement" in part);
}

/** The claims, in order, and what is passed over. A mark within a claim is listed too. */
export function* partsOf(summary: string): Generator<Part> {
  const blocks: TextBlock[] = [];
  for (const block of blocksOf(summary)) {
    if ("text" in block) blocks.push(block);
    else yield passedOver(block, block.kind);
  }

  let columns: string[] = [];
  let label: string | undefined;
  /** It waits to see whether what follows is read with it. */
  let heading: Prose | undefined;
  for (const [i, block] of blocks.entries()) {
    const isRow = block.kind === "header" || block.kind === "row";
    if (!isRow) columns = [];
    for (const span of isRow ? [undefined] : splitSentences(block.text)) {
      const prose = proseOf(block, span);
      if (!HAS_WORD.test(prose.text)) continue;
      const heads = !isRow && (block.kind === "heading" || prose.text.endsWith(":"));
      if (heads || isRow || (block.kind === "paragraph" && !needsLabel(prose.text))) label = undefined;

      let parts: Part[] = [];
      if (block.kind === "header" && blocks[i + 1]?.kind === "row") {
        columns = rowCellsOf(prose);
        parts = [passedOver(originOf(prose), "label")];
      } else if (isRow) parts = [rowOf(prose, columns)];
      else if (!heads) parts = sentenceOf(prose, label);

      const labelled = parts.some((part) => "statement" in part && part.statement.startsWith(`${label}: `));
      if (heading) yield headingOf(heading, labelled);
      yield* parts;
      heading = heads ? prose : undefined;
      if (heads && !isGeneric(prose.text) && !isSmallTalk(prose.text)) label = withoutColon(prose);
    }
  }
  if (heading) yield headingOf(heading, false);
}

/** The stretch of the summary that this part of some prose came from. */
export function originOf({ origins }: Prose, { start, end }: Span = { start: 0, end: origins.length }): Span {
  return { start: origins[start].start, end: origins[end - 1].end };
}

export function sliced({ text, origins }: Prose, start: number, end?: number): Prose {
  return { text: text.slice(start, end), origins: origins.slice(start, end) };
}

function passedOver({ start, end }: Span, why: keyof typeof REASONS): PassedOver {
  return { start, end, kind: why === "code" ? "unreadable" : "no-claim", reason: REASONS[why] };
}

function needsLabel(text: string): boolean {
  return /^\p{Ll}/u.test(text) || isFragment(text);
}

const withoutColon = ({ text }: Prose): string => text.replace(/ ?:$/, "");

/** A heading, or a sentence that ends in a colon. `labels` says whether what follows is read with it. */
function headingOf(heading: Prose, labels: boolean): Part {
  const [text, place] = [withoutColon(heading), originOf(heading)];
  const words = text.split(" ").length;
  if (isSmallTalk(text)) return passedOver(place, "talk");
  if (isGeneric(text)) return passedOver(place, "title");
  if (labels && (words <= 2 || isFragment(text))) return passedOver(place, "label");
  if (words === 1 && !/\d/.test(text) && isFragment(text)) return passedOver(place, "title");
  return { ...heading, statement: text };
}

function sentenceOf(sentence: Prose, label?: string): Part[] {
  const { text } = sentence;
  if (isSmallTalk(text)) return [passedOver(originOf(sentence), "talk")];

  // A lead-in on the same line, such as "In short:". One like "Status:" stays with a value that needs it.
  const [opening = "", leadIn] = /^([^:]{1,160}): (?=.*[\p{L}\p{N}])/u.exec(text) ?? [];
  const rest = sliced(sentence, opening.length);
  if (leadIn && (isSmallTalk(leadIn) || (isGeneric(leadIn) && !needsLabel(rest.text)))) {
    const place = originOf(sentence, { start: 0, end: opening.length - 1 });
    return [passedOver(place, "title"), ...remarksApart(rest, label)];
  }
  return remarksApart(sentence, label);
}

/** A sentence is one part, unless it joins a remark on the source to an assertion, which must not pass with it. */
function remarksApart(sentence: Prose, label?: string): Part[] {
  const { text } = sentence;
  const turn = text.length <= LONGEST_REMARK && TURN.exec(text);
  const halves = turn ? [sliced(sentence, 0, turn.index), sliced(sentence, turn.index + turn[0].length)] : [];
  const [absent, ...inHalves] = [sentence, ...halves].map((part) => topicSaidToBeAbsent(part.text));
  if (turn && [absent, ...inHalves].some((topic) => topic !== undefined))
    return halves.filter((half) => HAS_WORD.test(half.text)).flatMap((half) => sentenceOf(half));

  if (absent === "") return [passedOver(originOf(sentence), "refusal")];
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

/** As `clean` does it, but keeping track of where each character came from. */
function proseOf({ text, places }: TextBlock, { start, end }: Span = { start: 0, end: text.length }): Prose {
  const prose: Prose = { text: "", origins: [] };
  const raw = text.slice(start, end).toWellFormed().trimEnd();
  for (const { 0: found, index } of raw.matchAll(/\s+|\P{M}\p{M}{0,8}|\p{M}/gu)) {
    const tidy = /^\s/.test(found) ? " ".repeat(Number(index > 0)) : found.normalize("NFC");
    const origin = { start: places[start + index], end: places[start + index + found.length - 1] + 1 };
    prose.text += tidy;
    for (let unit = 0; unit < tidy.length; unit++) prose.origins.push(origin);
  }
  return prose;
}
