/**
 * Renders one record for the terminal: the summary marked by mode as in the paper's Table 8, and then the
 * evidence.
 */
import { hundredths, isProbed, knownBy } from "../../ablation/findings.js";
import { hasFindings, worthChecking } from "../../check/finding.js";
import { review, type ReviewedSpan } from "../../check/review/review.js";
import type { Decision, SummaryRecord } from "../../record/record.js";
import { type Word, wordsOf } from "../../text/words.js";
import { alternativeOf, blindSpot, needOf, formatProbability, standInNote, UNPROBED } from "../wording.js";
import { renderSentences } from "./cite.js";
import { renderEvidence } from "./evidence.js";
import { renderFusion } from "./fusion.js";
import {
  formatPrediction,
  heading,
  type ModeLabel,
  modeLabel,
  LABELS,
  paint,
  quoted,
  type Style,
} from "./paint.js";
import { FLAG, renderSummary } from "./summary.js";
import { renderTables, wrap } from "./table.js";

export function renderExplanation(record: SummaryRecord, style: Style): string {
  const { id, source, summary, decisions } = record;
  const words = wordsOf(summary.text, decisions);
  const flags = hasFindings(record) ? review(record).filter(worthChecking) : [];
  const facts = [
    `${summary.generated ? "generated" : "supplied"} summary of ${decisions.length} tokens`,
    ...(summary.prefix ? [`it was made to begin ${quoted(summary.prefix)}`] : []),
    `${source.truncated ? "the first " : ""}${source.tokens.length} source tokens`,
  ];
  const sections = [
    [heading(id, style, facts.join("; "))],
    renderSummary(record, words, flags, style),
    renderLegend(decisions, style),
    summary.sentences
      ? [
          heading("Citations", style, `${FLAG} marks the words to check`),
          ...renderSentences(summary.sentences, summary.unchecked ?? [], style),
        ]
      : renderFlags(record, flags, style),
    renderLowered(record, words, style),
    renderMemorized(record, words, style),
    renderSecondChoices(record, words, style),
    ...renderEvidence(record, style),
    renderFusion(record, words, style),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function renderLegend(decisions: Decision[], style: Style): string[] {
  return Object.entries(LABELS).map(([name, { mark, meaning }]) => {
    const share = decisions.filter((decision) => modeLabel(decision) === name).length / decisions.length;
    const label = paint(`${mark.repeat(3)} ${name.padEnd(6)}`, name as ModeLabel, style);
    if (name === "CTX-Hd" && !isProbed(decisions)) return `  ${label}  n/a  unknown: ${UNPROBED}`;
    return `  ${label} ${(100 * share).toFixed(0).padStart(3)}%  ${meaning}`;
  });
}

function renderFlags({ settings }: SummaryRecord, flags: ReviewedSpan[], style: Style): string[] {
  const indented = (text: string, by: number): string[] =>
    wrap(text, style.width - by).map((line, i) => " ".repeat(i === 0 ? 2 : by) + line);
  if (!hasFindings({ settings }))
    return indented(blindSpot(settings), 2).map((line) => paint(line, "dim", style));
  const lines = flags.flatMap((span) =>
    indented(`${span.risk.toFixed(2)} ${quoted(span.text)} ${span.reason} ${alternativeOf(span)}`, 7),
  );
  return [
    heading(
      "Words to check",
      style,
      flags.length > 0 ? `marked ${FLAG}, with the risk that each is unsupported` : "none stands out",
    ),
    ...lines,
    ...indented(blindSpot(settings), 2).map((line) => paint(line, "dim", style)),
  ];
}

/**
 * Lists the tokens that the article makes less likely. They are CTX too, which a reader could mistake for
 * support.
 */
function renderLowered(record: SummaryRecord, words: Word[], style: Style): string[] {
  const cases = record.decisions.flatMap((decision, index) => {
    const { full, empty } = decision.probability;
    if (needOf(decision) !== "lowered" || 2 * hundredths(full) > hundredths(empty)) return [];
    return `${nameOf(index, record, words)} (${formatProbability(full)}, from ${formatProbability(empty)})`;
  });
  const lines = wrap(cases.join(", "), style.width - 2).map((line) => `  ${line}`);
  return cases.length > 0
    ? [heading("Less likely with the article", style, "by half or more"), ...lines]
    : [];
}

/** Quotes a token, and also its word if the token is only part of that word. */
function nameOf(index: number, { summary, decisions }: SummaryRecord, words: Word[]): string {
  const { start, end, tokens } = words.find(({ tokens }) => index < tokens[1])!;
  const word = quoted(summary.text.slice(start, end));
  return tokens[1] - tokens[0] === 1 ? word : `${quoted(decisions[index].text)} in ${word}`;
}

/**
 * Lists the PT and FT tokens that a model predicts with no article, with each configuration's top token, as
 * in the paper's Table 3.
 */
function renderMemorized(record: SummaryRecord, words: Word[], style: Style): string[] {
  const rows = record.decisions.flatMap((decision, index) => {
    const { mode, top } = decision;
    const choices = [top.lm, top.empty, top.full].map(
      ([first]) => `${formatProbability(first.probability)} ${formatPrediction(first)}`,
    );
    return knownBy(decision) ? [[mode, nameOf(index, record, words), ...choices]] : [];
  });
  if (rows.length === 0) return [];
  const head = ["", "token", "language model", "without the article", "with it"];
  const [, ...table] = renderTables([{ title: "", head, align: "lllll", rows }]).split("\n");
  const caveat = wrap(standInNote(record.settings), style.width - 2).map(
    (line) => `  ${paint(line, "dim", style)}`,
  );
  return [heading("Predicted with no article", style, "each model's first choice"), ...table, ...caveat];
}

function renderSecondChoices(record: SummaryRecord, words: Word[], style: Style): string[] {
  const cases = record.decisions.flatMap(
    (
      {
        id,
        top: {
          full: [first],
        },
      },
      index,
    ) => (first.id === id ? [] : `${nameOf(index, record, words)} (over ${formatPrediction(first)})`),
  );
  const lines = wrap(cases.join(", "), style.width - 2).map((line) => `  ${line}`);
  return cases.length > 0 ? [heading("Not the model's first choice", style), ...lines] : [];
}
