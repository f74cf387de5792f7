/** The decisions that a model gets right with no source and great confidence: the paper's Table 3. */
import { knownBy } from "../ablation/findings.js";
import type { Decision, SummaryRecord } from "../record/record.js";

export type Guess = Pick<Decision["top"]["full"][number], "text" | "probability" | "control">;

export interface BiasCase {
  /** The document's id. */
  id: string;
  /** The decision's place in the summary, from 0. */
  decision: number;
  /** The end of the summary so far. */
  prefix: string;
  target: string;
  /** From the sentence with the highest P_sent. Null without sentence probing. */
  context: string | null;
  /** The token's probability under S_full or under the model that agrees with it, whichever is lower. At least 0.5. */
  confidence: number;
  /** The token's own probability under S_full. */
  probability: number;
  /** Each configuration's top token. */
  top: { lm: Guess; empty: Guess; other?: Guess; full: Guess };
}

const CASES = 10;
const PREFIX_WORDS = 6;
const CONTEXT_WORDS = 5;

/** Keeps one case for each bigram, or the likes of "U.S." would fill the table. */
export class BestCases {
  #best: (Rank & { bigram: string; shown: BiasCase })[] = [];

  add(record: SummaryRecord, decision: number): void {
    const { probability, id: token } = record.decisions[decision];
    const known = knownBy(record.decisions[decision]);
    if (!known) return;
    const rank = {
      id: record.id,
      decision,
      confidence: Math.min(probability.full, known === "PT" ? probability.lm : probability.empty),
    };
    if (this.#best.length === CASES && byRank(rank, this.#best[CASES - 1]) > 0) return;
    const bigram = `${record.decisions[decision - 1]?.id} ${token}`;
    this.#best = [...this.#best, { ...rank, bigram, shown: { ...rank, ...describe(record, decision) } }]
      .sort(byRank)
      .filter((entry, i, all) => all.findIndex((other) => other.bigram === entry.bigram) === i)
      .slice(0, CASES);
  }

  result(): BiasCase[] {
    return this.#best.map(({ shown }) => shown);
  }
}

type Rank = Pick<BiasCase, "id" | "decision" | "confidence">;

/** Ties are common, since probabilities saturate, and must not be settled by the order of the records. */
function byRank(a: Rank, b: Rank): number {
  return b.confidence - a.confidence || Number(a.id > b.id) - Number(a.id < b.id) || a.decision - b.decision;
}

function describe({ source, summary, decisions }: SummaryRecord, index: number): Omit<BiasCase, keyof Rank> {
  const { start, text: target, sentences, top, probability } = decisions[index];
  const prefix = summary.text.slice(0, start);
  const best = sentences && source.sentences[sentences.indexOf(Math.max(...sentences))];
  const bigram = (decisions[index - 1]?.text ?? "") + target;
  const guess = ([{ text, probability, control }]: Guess[]): Guess => ({
    text,
    probability,
    ...(control && { control }),
  });
  return {
    prefix: lastWords(prefix, PREFIX_WORDS),
    target,
    probability: probability.full,
    context: best ? excerpt(source.text.slice(best.start, best.end), bigram, target) : null,
    top: {
      lm: guess(top.lm),
      empty: guess(top.empty),
      ...(top.other && { other: guess(top.other) }),
      full: guess(top.full),
    },
  };
}

/** The words around the first of the phrases that the sentence holds, or else its start. */
function excerpt(sentence: string, ...phrases: string[]): string {
  const text = ` ${sentence}`; // so that a token's leading space matches there too
  const at = phrases.map((phrase) => text.indexOf(phrase)).find((index) => index >= 0) ?? 0;
  const after = text.slice(at).split(/(?<=\S)(?=\s)/);
  const kept = at === 0 ? 2 * CONTEXT_WORDS : CONTEXT_WORDS;
  const words = lastWords(text.slice(0, at).trimStart(), CONTEXT_WORDS) + after.slice(0, kept).join("");
  return words.trimStart() + (after.length > kept ? " …" : "");
}

function lastWords(text: string, count: number): string {
  const words = text.split(/(?<=\s)(?=\S)/);
  return (words.length > count ? "… " : "") + words.slice(-count).join("");
}
