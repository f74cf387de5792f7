/** What a report keeps of a document that it embeds: the article in whole words, and what lights them up. */
import type { Curves, Decision, Source, SummaryRecord } from "../../record.js";
import type { ReviewedSpan } from "../../support/review.js";
import { sumToWords, type Word, wordsOf } from "../../text/words.js";

export interface Evidence {
  words: string[];
  /** Each sentence's first word, and one past its last. */
  sentences: [number, number][];
  tokensRead: number;
  /** The end of the article, which the model did not read. */
  unread: string;
  decisions: DecisionEvidence[];
  toCheck: ReviewedSpan[];
}

export interface DecisionEvidence extends Pick<Decision, "id" | "probability" | "top" | "pair" | "foil"> {
  /** P_sent. */
  sentences: number[];
  methods: MethodEvidence[];
}

export interface MethodEvidence {
  method: string;
  /** One for each word; null where an s+ method did not look. */
  scores: (number | null)[];
  /** Present only where integrated gradients did not converge. */
  residual?: number;
  curves?: Curves;
}

const TO_CHECK = { most: 5, leastRisk: 0.1 };

export function evidenceOf({ settings, source, decisions }: SummaryRecord, spans: ReviewedSpan[]): Evidence {
  const words = wordsOf(source.text, source.tokens);
  const ends = words.map((word) => word.end);
  return {
    words: ends.map((end, i) => source.text.slice(ends[i - 1] ?? 0, end)),
    sentences: sentencesOver(words, source),
    tokensRead: source.tokens.length,
    unread: source.truncated ? source.text.slice(ends.at(-1)) : "",
    toCheck: spans.slice(0, TO_CHECK.most).filter(({ risk }) => risk >= TO_CHECK.leastRisk),
    decisions: decisions.map((decision) => {
      const { id, probability, top, pair, foil, sentences } = decision;
      return {
        id,
        probability,
        top,
        pair,
        foil,
        sentences,
        methods: methodsOf(decision, settings.methods, words),
      };
    }),
  };
}

/** A word belongs to the sentence of its first token. */
function sentencesOver(words: readonly Word[], { sentences }: Source): [number, number][] {
  let next = 0;
  return sentences.map(({ tokens: [, end] }) => {
    const first = next;
    while (next < words.length && words[next].tokens[0] < end) next++;
    return [first, next];
  });
}

function methodsOf(decision: Decision, methods: string[], words: readonly Word[]): MethodEvidence[] {
  const { attribution = {} } = decision;
  return methods
    .filter((method) => Object.hasOwn(attribution, method))
    .map((method) => ({
      method,
      scores: sumToWords(words, attribution[method]),
      residual: decision.unconverged?.includes(method) ? decision.residual?.[method] : undefined,
      curves: decision.evaluation?.[method],
    }));
}
