/** One record for a person to read: the summary by mode as in the paper's Table 8, then the evidence. */
import type { Decision, SummaryRecord } from "../../record.js";
import { type Word, wordsOf } from "../../text/words.js";
import { standInNote } from "../tables/statistics.js";
import { renderEvidence } from "./evidence.js";
import { renderFusion } from "./fusion.js";
import { heading, type Kind, kindOf, KINDS, paint, quoted, type Style } from "./paint.js";
import { renderSummary } from "./summary.js";
import { renderTables, wrap } from "./table.js";

export function renderExplanation(record: SummaryRecord, style: Style): string {
  const { id, source, summary, decisions } = record;
  const words = wordsOf(summary.text, decisions);
  const facts = [
    `${summary.generated ? "generated" : "supplied"} summary of ${decisions.length} tokens`,
    `${source.truncated ? "the first " : ""}${source.tokens.length} source tokens`,
  ];
  const sections = [
    [heading(id, style, facts.join("; "))],
    renderSummary(record, words, style),
    renderLegend(decisions, style),
    renderMemorized(record, words, style),
    renderSecondChoices(record, words, style),
    ...renderEvidence(record, words, style),
    renderFusion(record, words, style),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function renderLegend(decisions: Decision[], style: Style): string[] {
  return Object.entries(KINDS).map(([kind, { mark, meaning }]) => {
    const share = decisions.filter((decision) => kindOf(decision) === kind).length / decisions.length;
    const label = paint(`${mark.repeat(3)} ${kind.padEnd(6)}`, kind as Kind, style);
    return `  ${label} ${(100 * share).toFixed(0).padStart(3)}%  ${meaning}`;
  });
}

/** A token by name, and by its word if it is only a piece of one. */
function nameOf(index: number, { summary, decisions }: SummaryRecord, words: Word[]): string {
  const { start, end, tokens } = words.find(({ tokens }) => index < tokens[1])!;
  const word = quoted(summary.text.slice(start, end));
  return tokens[1] - tokens[0] === 1 ? word : `${quoted(decisions[index].text)} in ${word}`;
}

/** The PT and FT decisions, with what each configuration would say, as in the paper's Table 3. */
function renderMemorized(record: SummaryRecord, words: Word[], style: Style): string[] {
  const rows = record.decisions.flatMap(({ mode, top }, index) => {
    const choices = [top.lm, top.empty, top.full].map(
      ([{ probability, text }]) => `${probability.toFixed(2)} ${quoted(text)}`,
    );
    return mode === "PT" || mode === "FT" ? [[mode, nameOf(index, record, words), ...choices]] : [];
  });
  if (rows.length === 0) return [];
  const head = ["", "token", "language model", "without the article", "with it"];
  const [, ...table] = renderTables([{ title: "", head, align: "lllll", rows }]).split("\n");
  const caveat = wrap(standInNote(record.settings) ?? "", style.width - 2).map(
    (line) => `  ${paint(line, "dim", style)}`,
  );
  return [heading("From training data", style, "each model's first choice"), ...table, ...caveat];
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
    ) => (first.id === id ? [] : `${nameOf(index, record, words)} (over ${quoted(first.text)})`),
  );
  const lines = wrap(cases.join(", "), style.width - 2).map((line) => `  ${line}`);
  return cases.length > 0 ? [heading("Not the model's first choice", style), ...lines] : [];
}
