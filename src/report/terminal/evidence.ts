/** For the words that depend on the source: the sentence behind them, and a method's top words. */
import { ranking } from "../../attribution/scores.js";
import { methodsOf } from "../../attribution/word-scores.js";
import type { SummaryRecord } from "../../record.js";
import { alignByMethod, alignByProbing } from "../../studies/alignment.js";
import type { Span } from "../../text/span.js";
import { heading, paint, quoted, type Style } from "./paint.js";
import { wrap } from "./table.js";

const TOP_WORDS = 3;

/** A section for each method that ran; with none, one by P_sent. */
export function renderEvidence(record: SummaryRecord, style: Style): string[][] {
  const methods = methodsOf(record);
  if (methods.length === 0) return [byProbing(record, style)];
  return methods.map((method) => byMethod(record, method, style));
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

function byMethod(record: SummaryRecord, method: string, style: Style): string[] {
  const { source, summary, decisions, settings } = record;
  const { sourceWords, phrases } = alignByMethod(record, method);
  const lines = phrases.flatMap(({ start, end, tokens, sentence, scores }) => {
    const top = ranking(scores)
      .filter((i) => sourceWords[i].sentence === sentence && scores[i]! > 0)
      .slice(0, TOP_WORDS);
    const remarks = top.map(
      (i) =>
        `«${source.text.slice(sourceWords[i].start, sourceWords[i].end).trim()}» +${scores[i]!.toPrecision(2)}`,
    );
    if (decisions.slice(...tokens).some(({ unconverged }) => unconverged?.includes(method)))
      remarks.push("large residual!");
    return [
      ...indented(`${quoted(summary.text.slice(start, end))}  ${remarks.join("  ")}`, style),
      ...quotation(
        record,
        sentence,
        top.map((i) => sourceWords[i]),
        style,
      ),
    ];
  });
  const contrast = settings.foil === undefined ? "" : `, against ${quoted(settings.foil)}`;
  return [
    heading(`Evidence by ${method}${contrast}`, style, "the best sentence, and its «top words»"),
    ...lines,
  ];
}

const indented = (text: string, { width }: Style): string[] =>
  wrap(text, width - 2).map((line) => `  ${line}`);

/** A sentence of the source, numbered from 1 as in the paper, with «marks» around some of its words. */
function quotation({ source }: SummaryRecord, sentence: number, marked: Span[], style: Style): string[] {
  const { start, end } = source.sentences[sentence];
  const edges = marked.flatMap((word) => [word.start, word.end]).sort((a, b) => a - b);
  const cuts = [start, ...edges.map((edge) => Math.min(end, Math.max(start, edge)))];
  const parts = cuts.map((cut, i) => source.text.slice(cut, cuts[i + 1] ?? end));
  const text = parts.map((part, i) => (i % 2 ? part.replace(/\S.*/s, "«$&»") : part)).join("");
  const label = `    ← ${sentence + 1}. `;
  return wrap(text, style.width - label.length).map(
    (line, i) =>
      (i === 0 ? label : " ".repeat(label.length)) +
      line.replace(/«[^»]*»/g, (word) => paint(word, "CTX", style)),
  );
}
