/** For the words that depend on the source: the sentence behind them, and a method's top words in it. */
import { ranking, spanScores } from "../../attribution/scores.js";
import type { Decision, SummaryRecord } from "../../record.js";
import { printable } from "../../text/printable.js";
import { sumToWords, type Word, wordsOf } from "../../text/words.js";
import { paint, type Style } from "./paint.js";
import { wrap } from "./table.js";

const TOP_WORDS = 3;

/** Words of the summary that follow each other and have the same best sentence. */
interface Passage {
  start: number;
  end: number;
  sentence: number;
  /** Those of its decisions that were explained. */
  decisions: Decision[];
}

/** A section for each method that ran; with none, one by P_sent. */
export function renderEvidence(record: SummaryRecord, words: Word[], style: Style): string[][] {
  const methods = new Set(record.decisions.flatMap(({ attribution }) => Object.keys(attribution ?? {})));
  if (methods.size === 0) return [byProbing(record, words, style)];
  return [...methods].map((method) => byMethod(record, words, method, style));
}

function byProbing(record: SummaryRecord, words: Word[], style: Style): string[] {
  // P_sent saturates, so a word whose tokens any of several sentences would give stays with the passage's.
  const scoresOf = ({ mode, sentences }: Decision): number[] | undefined =>
    mode === "CTX" ? sentences.map((p) => Math.log(p + 1e-30)) : undefined;
  const lines = passagesOf(record, words, scoresOf, 0.1).flatMap((passage) => {
    const chances = passage.decisions.map(({ sentences }) => sentences[passage.sentence]);
    const [least, most] = [Math.min(...chances), Math.max(...chances)].map((p) => p.toFixed(2));
    const { start, end } = record.source.sentences[passage.sentence];
    const remark = `P ${least === most ? least : `${least} to ${most}`}`;
    return renderPassage(record, passage, remark, record.source.text.slice(start, end), style);
  });
  return lines.length > 0
    ? [heading("Evidence", "P: each token's probability given that sentence alone", style), ...lines]
    : [];
}

function byMethod(record: SummaryRecord, words: Word[], method: string, style: Style): string[] {
  const { source, settings } = record;
  const sourceWords = wordsOf(source.text, source.tokens);
  const scoresOf = (decision: Decision): number[] | undefined => decision.sentenceAttribution?.[method];

  // A --target is explained as a whole, whichever sentences its words would each choose.
  const lines = passagesOf(record, words, scoresOf, settings.target ? Infinity : 0).flatMap((passage) => {
    const scores = sumToWords(sourceWords, spanScores(passage.decisions, method)!).map(
      (score) => score ?? -Infinity,
    );
    const {
      start,
      end,
      tokens: [first, last],
    } = source.sentences[passage.sentence];
    const inside = ranking(scores).filter(
      (i) => sourceWords[i].tokens[0] >= first && sourceWords[i].tokens[0] < last,
    );
    const top = inside.slice(0, TOP_WORDS).filter((i) => scores[i] > 0);
    const textOf = (i: number): string =>
      source.text.slice(Math.max(start, sourceWords[i].start), Math.min(end, sourceWords[i].end));

    const marked = inside
      .toSorted((a, b) => a - b)
      .map((i) => (top.includes(i) ? textOf(i).replace(/\S.*/s, "«$&»") : textOf(i)))
      .join("");
    const remarks = top.map((i) => `${textOf(i).trim()} +${scores[i].toPrecision(2)}`);
    if (passage.decisions.some(({ unconverged }) => unconverged?.includes(method)))
      remarks.push("large residual!");
    return renderPassage(record, passage, remarks.join(", "), marked, style);
  });
  const contrast = settings.foil === undefined ? "" : `, against "${settings.foil}"`;
  return [
    heading(
      `Evidence by ${method}${contrast}`,
      "«top words», with their scores summed over the quoted words",
      style,
    ),
    ...lines,
  ];
}

/** A word joins the passage before it if that one's sentence scores within `slack` of its own best. */
function passagesOf(
  record: SummaryRecord,
  words: Word[],
  scoresOf: (decision: Decision) => number[] | undefined,
  slack: number,
): Passage[] {
  const totalsOf = (decisions: Decision[]): number[] =>
    record.source.sentences.map((_, i) =>
      decisions.reduce((sum, decision) => sum + scoresOf(decision)![i], 0),
    );
  const passages: Passage[] = [];
  let skipped = 0;
  for (const { start, end, tokens } of words) {
    const decisions = record.decisions.slice(...tokens).filter(scoresOf);
    skipped = decisions.length === 0 ? skipped + 1 : skipped;
    if (decisions.length === 0) continue;

    const totals = totalsOf(decisions);
    const [best] = ranking(totals);
    const last = passages.at(-1);
    if (last && skipped <= (slack === Infinity ? 0 : 2) && totals[last.sentence] >= totals[best] - slack) {
      last.end = end;
      last.decisions.push(...decisions);
      [last.sentence] = ranking(totalsOf(last.decisions));
    } else {
      passages.push({ start, end, sentence: best, decisions });
    }
    skipped = 0;
  }
  return passages;
}

function heading(title: string, key: string, style: Style): string {
  return `${paint(printable(title), "bold", style)}  ${paint(`(${key})`, "dim", style)}`;
}

function renderPassage(
  { summary }: SummaryRecord,
  passage: Passage,
  remark: string,
  sentence: string,
  style: Style,
): string[] {
  const words = summary.text.slice(passage.start, passage.end).trim();
  const claim = wrap(
    `"${words}" ← sentence ${passage.sentence + 1}${remark && `: ${remark}`}`,
    style.width - 2,
  );
  const quotation = wrap(sentence, style.width - 6).map((line) =>
    line.replace(/«[^»]*»/g, (word) => paint(word, "CTX", style)),
  );
  return [...claim.map((line) => `  ${line}`), ...quotation.map((line) => `      ${line}`)];
}
