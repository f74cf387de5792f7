/**
 * The data that a report keeps for an embedded document: the article in whole words, and the scores that
 * highlight them.
 */
import type { WhatIf } from "../analysis/what-if.js";
import { ranksOf } from "../attribution/by-word.js";
import { largestSize, type Scores } from "../attribution/scores.js";
import { scoredMethods, scoreRows, scoreKindOf } from "../attribution/word-scores.js";
import { worthChecking } from "../check/finding.js";
import type { ReviewedSpan } from "../check/review/review.js";
import type {
  CitedSentence,
  Curves,
  Decision,
  ScoreKind,
  SummaryRecord,
  Unchecked,
} from "../record/record.js";
import type { Span } from "../text/span.js";
import { wordsOf } from "../text/words.js";

export interface EmbeddedDocument {
  /** The article's words, each with its leading space. */
  words: string[];
  /** The number of tokens in each word. */
  wordTokens: number[];
  /**
   * Each sentence's span in the source, which citations also point into, and its range of `words` (end
   * exclusive).
   */
  sentences: (Span & { words: [number, number] })[];
  tokensRead: number;
  /** The end of the article, which the model did not read. */
  unread: Span & { text: string };
  methods: { name: string; kind: ScoreKind }[];
  decisions: EmbeddedDecision[];
  toCheck: ReviewedSpan[];
  cited?: CitedSentence[];
  unchecked?: Unchecked[];
  /** The reader's edits. Present only in a report that was saved from the live page. */
  trial?: Trial;
}

/** The reader's edits to the article, and their effect on the summary. */
export interface Trial {
  /**
   * `fresh` is empty for a removed sentence. The index after the last sentence stands for all the text that
   * the model did not read.
   */
  changes: { sentence: number; old: string; fresh: string }[];
  answer?: Pick<WhatIf, "words" | "regenerated"> & { note?: string };
  /** Whether `answer` belongs to an earlier edit. */
  outdated?: boolean;
}

export interface EmbeddedDecision extends Pick<
  Decision,
  "id" | "text" | "probability" | "sentences" | "top" | "pair" | "foil"
> {
  methods: EmbeddedScores[];
}

export interface EmbeddedScores {
  method: string;
  /** Each source token's score is `unit` times its entry. */
  multiples: Scores;
  unit: number;
  /** Present only where an integral did not converge. */
  residual?: number;
  curves?: Curves;
}

export function embed(record: SummaryRecord, spans: ReviewedSpan[]): EmbeddedDocument {
  const { source, summary, decisions } = record;
  const words = wordsOf(source.text, source.tokens);
  const ends = words.map((word) => word.end);
  const readTo = source.truncated ? ends.at(-1)! : source.text.length;
  // A word belongs to the sentence of its first token.
  let word = 0;
  const sentences = source.sentences.map(({ start, end, tokens }): EmbeddedDocument["sentences"][number] => {
    const first = word;
    while (word < words.length && words[word].tokens[0] < tokens[1]) word++;
    return { start, end, words: [first, word] };
  });
  const methods = scoredMethods(record).map((name) => ({ name, kind: scoreKindOf(record, name) }));
  return {
    words: ends.map((end, i) => source.text.slice(ends[i - 1] ?? 0, end)),
    wordTokens: words.map(({ tokens: [first, end] }) => end - first),
    sentences,
    tokensRead: source.tokens.length,
    unread: { start: readTo, end: source.text.length, text: source.text.slice(readTo) },
    methods,
    toCheck: spans.filter(worthChecking),
    cited: summary.sentences,
    unchecked: summary.unchecked,
    decisions: decisions.map((decision) => {
      const { id, text, probability, top, pair, foil } = decision;
      // Most values of P_sent are close to 0, and the page never shows their later digits, so only four
      // decimals are kept.
      const sentences = decision.sentences?.map((p) => Math.floor(p * 1e4 + 1e-9) / 1e4);
      return {
        id,
        text,
        probability,
        top,
        pair,
        foil,
        sentences,
        methods: methods.flatMap((method) => scoresOf(decision, method)),
      };
    }),
  };
}

function scoresOf(decision: Decision, { name, kind }: EmbeddedDocument["methods"][number]): EmbeddedScores[] {
  const [row] = scoreRows([decision], name);
  if (!row) return [];
  const residual = decision.unconverged?.includes(name) ? decision.residual?.[name] : undefined;
  const scores = kind === "order" ? { multiples: ranksOf(row), unit: 1 } : quantized(row);
  return [{ method: name, ...scores, residual, curves: decision.evaluation?.[name] }];
}

/**
 * Keeps four digits of the largest score. Most other scores then become small integers, which compress well.
 */
function quantized(row: Scores): Pick<EmbeddedScores, "multiples" | "unit"> {
  const largest = largestSize(row);
  const unit = Number(`1e${Math.max(-300, Math.floor(Math.log10(largest || 1)) - 3)}`);
  return { multiples: row.map((score) => score && Math.round(score / unit)), unit };
}
