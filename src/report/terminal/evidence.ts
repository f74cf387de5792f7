/** For the words that depend on the source: the sentence behind them, and a method's top words in it. */
import { raisesToken } from "../../ablation/findings.js";
import { ranking, spanScores } from "../../attribution/scores.js";
import type { Decision, SummaryRecord } from "../../record.js";
import { splitSentences } from "../../text/sentences.js";
import { tagsOf } from "../../text/tags.js";
import { sumToWords, type Word, wordsOf } from "../../text/words.js";
import { heading, paint, quoted, type Style } from "./paint.js";
import { wrap } from "./table.js";

const TOP_WORDS = 3;
/** Nearly any sentence can give these, so alone they have no evidence worth showing. */
const FUNCTION_TAGS = new Set(["ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ", "SPACE"]);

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
  const { source, summary } = record;
  const tags = tagsOf(record);
  const content = new Set(record.decisions.filter((_, i) => !FUNCTION_TAGS.has(tags[i])));
  const dependent = ({ tokens }: Word): Decision[] =>
    record.decisions.slice(...tokens).filter(({ mode }) => mode === "CTX");
  const raises = (sentence: number, decisions: Decision[]): boolean =>
    raisesToken(
      together(decisions, ({ sentences }) => sentences[sentence]),
      together(decisions, ({ probability }) => probability.empty),
    );

  // A sentence is no evidence for a word that it does not raise, however the word's neighbours fare.
  const scores = new Map<Decision, number[]>();
  const unraised: string[] = [];
  for (const word of words) {
    const decisions = dependent(word);
    const raising = source.sentences.map((_, sentence) => raises(sentence, decisions));
    if (raising.includes(true)) {
      for (const decision of decisions)
        scores.set(
          decision,
          decision.sentences.map((p, i) => (raising[i] ? Math.log(p) : -Infinity)),
        );
    } else if (decisions.some((decision) => content.has(decision))) {
      unraised.push(quoted(summary.text.slice(word.start, word.end)));
    }
  }
  // P_sent saturates, so a word that several sentences would give stays with the words before it.
  const isPassable = (word: Word): boolean => dependent(word).length === 0;
  const all = passagesOf(record, words, (decision) => scores.get(decision), {
    slack: 0.1,
    gap: 2,
    isPassable,
  });
  const telling = all.filter(({ decisions }) => decisions.some((decision) => content.has(decision)));
  const passages = telling.length > 0 ? telling : all;

  const lines = [...new Set(passages.map(({ sentence }) => sentence))].flatMap((sentence) => {
    const claims = passages
      .filter((passage) => passage.sentence === sentence)
      .map(({ start, end, decisions }) => {
        const mean =
          decisions.reduce((sum, { sentences }) => sum + sentences[sentence], 0) / decisions.length;
        return `${quoted(summary.text.slice(start, end))} (${mean.toFixed(2)})`;
      });
    const { start, end } = source.sentences[sentence];
    return renderClaim(claims.join(", "), sentence, source.text.slice(start, end), style);
  });
  if (unraised.length > 0)
    lines.push(
      ...wrap(`No one sentence adds 0.1 to the probability of: ${unraised.join(", ")}`, style.width - 2).map(
        (line) => `  ${line}`,
      ),
    );
  const key = "the best sentence, and the tokens' mean probability given it alone";
  return lines.length > 0 ? [heading("Evidence", style, key), ...lines] : [];
}

/** The probability of all these tokens. */
function together(decisions: Decision[], probabilityOf: (decision: Decision) => number): number {
  return decisions.reduce((product, decision) => product * probabilityOf(decision), 1);
}

function byMethod(record: SummaryRecord, words: Word[], method: string, style: Style): string[] {
  const { source, summary, settings } = record;
  const sourceWords = wordsOf(source.text, source.tokens);
  const scoresOf = (decision: Decision): number[] | undefined => decision.sentenceAttribution?.[method];

  // A target is explained as a whole, whichever sentences its words would each choose.
  const joining = settings.target ? { slack: Infinity, gap: 0 } : { slack: 0, gap: 0 };
  const lines = passagesOf(record, words, scoresOf, joining).flatMap((passage) => {
    const scores = sumToWords(sourceWords, spanScores(passage.decisions, method)!).map(
      (sum) => sum ?? -Infinity,
    );
    const { start, end, tokens } = source.sentences[passage.sentence];
    const isInside = (i: number): boolean =>
      sourceWords[i].tokens[0] >= tokens[0] && sourceWords[i].tokens[0] < tokens[1];
    const textOf = (i: number): string =>
      source.text.slice(Math.max(start, sourceWords[i].start), Math.min(end, sourceWords[i].end));
    const top = ranking(scores)
      .filter((i) => isInside(i) && scores[i] > 0)
      .slice(0, TOP_WORDS);

    const marked = [...sourceWords.keys()]
      .filter(isInside)
      .map((i) => (top.includes(i) ? textOf(i).replace(/\S.*/s, "«$&»") : textOf(i)));
    const remarks = top.map((i) => `«${textOf(i).trim()}» +${scores[i].toPrecision(2)}`);
    if (passage.decisions.some(({ unconverged }) => unconverged?.includes(method)))
      remarks.push("large residual!");
    const claim = `${quoted(summary.text.slice(passage.start, passage.end))}  ${remarks.join("  ")}`;
    return renderClaim(claim, passage.sentence, marked.join(""), style);
  });
  const contrast = settings.foil === undefined ? "" : `, against ${quoted(settings.foil)}`;
  return [
    heading(`Evidence by ${method}${contrast}`, style, "the best sentence, and its «top words»"),
    ...lines,
  ];
}

/**
 * A word joins the passage before it if that passage's sentence scores within `slack` of its own best, and at
 * most `gap` words without scores lie between, each of them passable. No passage runs past the end of a summary's sentence.
 */
function passagesOf(
  record: SummaryRecord,
  words: Word[],
  scoresOf: (decision: Decision) => number[] | undefined,
  {
    slack,
    gap,
    isPassable = () => true,
  }: { slack: number; gap: number; isPassable?: (word: Word) => boolean },
): Passage[] {
  const totalsOf = (decisions: Decision[]): number[] =>
    record.source.sentences.map((_, i) =>
      decisions.reduce((sum, decision) => sum + scoresOf(decision)![i], 0),
    );
  const passages: Passage[] = [];
  let previous = -Infinity;
  const openings = splitSentences(record.summary.text).map(({ start }) => start);
  words.forEach((word, index) => {
    const { start, end, tokens } = word;
    const decisions = record.decisions.slice(...tokens).filter(scoresOf);
    const opens = openings.some((opening) => start <= opening && opening < end);
    if (opens || (decisions.length === 0 && !isPassable(word))) previous = -Infinity;
    if (decisions.length === 0) return;

    const totals = totalsOf(decisions);
    const [best] = ranking(totals);
    const last = passages.at(-1);
    if (last && index - previous - 1 <= gap && totals[last.sentence] >= totals[best] - slack) {
      last.end = end;
      last.decisions.push(...decisions);
      [last.sentence] = ranking(totalsOf(last.decisions));
    } else {
      passages.push({ start, end, sentence: best, decisions });
    }
    previous = index;
  });
  return passages;
}

/** Sentences are numbered from 1, as in the paper. */
function renderClaim(claim: string, sentence: number, text: string, style: Style): string[] {
  const label = `    ← ${sentence + 1}. `;
  const quotation = wrap(text, style.width - label.length).map(
    (line, i) =>
      (i === 0 ? label : " ".repeat(label.length)) +
      line.replace(/«[^»]*»/g, (word) => paint(word, "CTX", style)),
  );
  return [...wrap(claim, style.width - 2).map((line) => `  ${line}`), ...quotation];
}
