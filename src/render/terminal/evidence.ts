/**
 * Renders the evidence for the words that depend on the source: the best sentence, and each method's top
 * words.
 */
import { isProbed } from "../../ablation/findings.js";
import { isWeak, scaleOf, standingOut, strongest } from "../../attribution/strength.js";
import { scoredMethods } from "../../attribution/word-scores.js";
import type { SummaryRecord } from "../../record/record.js";
import { alignByMethod, alignByProbing, type MethodAlignment, notableIn } from "../../studies/alignment.js";
import { visible } from "../../text/printable.js";
import type { Span } from "../../text/span.js";
import type { Word } from "../../text/words.js";
import { ADD_PROBING, foilNote, partlyScored, scoreLabel, UNPROBED, WEAK } from "../wording.js";
import { heading, paint, quoted, type Style } from "./paint.js";
import { wrap } from "./table.js";

const UNABRIDGED =
  "Use --target WORD to see one word's evidence, or --out page.html to write a page with the evidence for every word.";
const NO_EVIDENCE = `Unknown: no method ran, and ${UNPROBED}. For every word's evidence, use --method direct-gradients. ${ADD_PROBING}`;
const TOP_WORDS = 3;

/** Returns a section for each method that ran. If no method ran, it returns one section based on P_sent. */
export function renderEvidence(record: SummaryRecord, style: Style): string[][] {
  const methods = scoredMethods(record);
  const probed = isProbed(record.decisions);
  if (methods.length === 0)
    return [
      probed ? byProbing(record, style) : [heading("Evidence", style), ...indented(NO_EVIDENCE, style)],
    ];

  // The evidence for a whole summary fills several screens, so it is abridged. Decisions that the user
  // selected are all shown.
  const { decisions, target, sample, sameDecisions } = record.settings;
  if (decisions !== "all" || (target ?? sample ?? sameDecisions) !== undefined)
    return methods.map((method) => byMethod(record, method, () => true, style));
  const notable = notableIn(record);
  const shown = probed ? "names, numbers and hard decisions" : "names and numbers";
  const note = indented(`Every word has scores; only ${shown} are shown. ${UNABRIDGED}`, style).map((line) =>
    paint(line, "dim", style),
  );
  return [...methods.map((method) => byMethod(record, method, notable, style)), note];
}

function byProbing(record: SummaryRecord, style: Style): string[] {
  const { phrases, unraised } = alignByProbing(record);
  const named = ({ start, end }: Span): string => quoted(record.summary.text.slice(start, end));
  const lines = [...new Set(phrases.map(({ sentence }) => sentence))].flatMap((sentence) => {
    const claims = phrases
      .filter((phrase) => phrase.sentence === sentence)
      .map((phrase) => `${named(phrase)} (${phrase.meanProbability.toFixed(2)})`);
    return [...indented(claims.join(", "), style), ...quotation(record, sentence, [], style)];
  });
  if (unraised.length > 0)
    lines.push(
      ...indented(`No one sentence adds 0.1 to the probability of: ${unraised.map(named).join(", ")}`, style),
    );
  const key = "the best sentence, and the tokens' mean probability given it alone";
  return lines.length > 0 ? [heading("Evidence", style, key), ...lines] : [];
}

function byMethod(
  record: SummaryRecord,
  method: string,
  wanted: (word: Word) => boolean,
  style: Style,
): string[] {
  const { settings } = record;
  const alignment = alignByMethod(record, method, wanted);
  const { kind, phrases } = alignment;

  const lines = [...new Set(phrases.map(({ sentence }) => sentence))].flatMap((sentence) => {
    const own = phrases.filter((phrase) => phrase.sentence === sentence);
    const marked = new Set(
      own.flatMap((phrase) => (hasWeakEvidence(alignment, phrase) ? [] : topWords(alignment, phrase))),
    );
    const inside = alignment.sourceWords.filter((word, i) => marked.has(i) && word.sentence === sentence);
    return [
      ...own.flatMap((phrase) => [
        ...indented(describePhrase(record, method, alignment, phrase), style).map((line) =>
          hasWeakEvidence(alignment, phrase) ? paint(line, "dim", style) : line,
        ),
        ...indented(foilNote(record.decisions.slice(...phrase.tokens)) ?? "", style),
      ]),
      ...quotation(record, sentence, inside, style),
    ];
  });
  const contrast = settings.foil === undefined ? "" : `, against ${quoted(settings.foil)}`;
  const key =
    kind === "sentences"
      ? "the best sentence, and its score"
      : "the «top words», and the best one's sentence";
  const none = [
    `  The summary has no ${isProbed(record.decisions) ? "name, number or hard decision" : "name or number"}.`,
  ];
  return [heading(`Evidence by ${method}${contrast}`, style, key), ...(lines.length > 0 ? lines : none)];
}

type ScoredPhrase = MethodAlignment["phrases"][number];

/**
 * Returns the source words with the strongest positive or negative scores for a phrase. A sentence-level
 * method has no top words.
 */
function topWords({ kind }: MethodAlignment, { scores }: ScoredPhrase): number[] {
  return kind === "sentences" ? [] : standingOut(kind, scores).slice(0, TOP_WORDS);
}

function hasWeakEvidence({ kind }: MethodAlignment, { scores }: ScoredPhrase): boolean {
  return isWeak(scaleOf(kind, scores), scores);
}

/** Formats a phrase with its scores, and any warnings about those scores. */
function describePhrase(
  record: SummaryRecord,
  method: string,
  alignment: MethodAlignment,
  phrase: ScoredPhrase,
): string {
  const { kind, sourceWords } = alignment;
  const { scores, scoredTokens, sentence } = phrase;
  const decisions = record.decisions.slice(...phrase.tokens);
  const scoreOf = (i: number): string => scoreLabel(kind, scores[i]!, 2);
  const words = topWords(alignment, phrase).map((i) => {
    const { start, end, sentence: own } = sourceWords[i];
    const place = own === sentence ? "" : ` (sentence ${own + 1})`;
    return `«${visible(record.source.text.slice(start, end))}» ${scoreOf(i)}${place}`;
  });
  const findings =
    kind === "sentences" ? [`sentence ${sentence + 1}: ${scoreOf(strongest(kind, scores)!)}`] : words;
  return [
    quoted(record.summary.text.slice(phrase.start, phrase.end)),
    ...(findings.length > 0 ? findings : ["every score is 0"]),
    ...(hasWeakEvidence(alignment, phrase) ? [`(${WEAK})`] : []),
    ...(scoredTokens < decisions.length ? [`(${partlyScored(scoredTokens, decisions.length)})`] : []),
    ...(decisions.some(({ unconverged }) => unconverged?.includes(method)) ? ["large residual!"] : []),
  ].join("  ");
}

const indented = (text: string, { width }: Style): string[] =>
  wrap(text, width - 2).map((line) => `  ${line}`);

/**
 * Quotes a source sentence, numbered from 1 as in the paper, with «marks» around the `marked` words, which
 * must be in order.
 */
function quotation({ source }: SummaryRecord, sentence: number, marked: Span[], style: Style): string[] {
  const { start, end } = source.sentences[sentence];
  // Adjacent words share one pair of marks.
  const edges = marked
    .flatMap((word) => [word.start, word.end])
    .filter((edge, i, all) => edge !== all[i - 1] && edge !== all[i + 1]);
  const cuts = [start, ...edges.map((edge) => Math.min(end, Math.max(start, edge)))];
  const parts = cuts.map((cut, i) => source.text.slice(cut, cuts[i + 1] ?? end));
  const text = parts.map((part, i) => (i % 2 ? part.replace(/\S.*/s, "«$&»") : part)).join("");
  const label = `    ← ${sentence + 1}. `;
  return wrap(text, style.width - label.length).map(
    (line, i) =>
      (i === 0 ? label : " ".repeat(label.length)) +
      line.replace(/«[^»]*»?|^[^«]*»/g, (word) => paint(word, "CTX", style)),
  );
}
