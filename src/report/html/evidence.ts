/** What a report keeps of a document that it embeds: the article in whole words, and what lights them up. */
import type { CitedSentence, Curves, Decision, Source, SummaryRecord } from "../../record.js";
import type { ReviewedSpan } from "../../support/review.js";
import { worthChecking } from "../../support/shortlist.js";
import type { Span } from "../../text/span.js";
import { sumToWords, type Word, wordsOf } from "../../text/words.js";

export interface Evidence {
  words: string[];
  /** Each sentence's first word, and one past its last. */
  sentences: [number, number][];
  /** Each sentence's place in the source, which citations point into. */
  places: Span[];
  tokensRead: number;
  /** The end of the article, which the model did not read. */
  unread: Span & { text: string };
  decisions: DecisionEvidence[];
  toCheck: ReviewedSpan[];
  cited?: CitedSentence[];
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

export function evidenceOf(
  { settings, source, summary, decisions }: SummaryRecord,
  spans: ReviewedSpan[],
): Evidence {
  const words = wordsOf(source.text, source.tokens);
  const ends = words.map((word) => word.end);
  const readTo = source.truncated ? ends.at(-1)! : source.text.length;
  return {
    words: ends.map((end, i) => source.text.slice(ends[i - 1] ?? 0, end)),
    sentences: sentencesOver(words, source),
    tokensRead: source.tokens.length,
    places: source.sentences.map(({ start, end }) => ({ start, end })),
    unread: { start: readTo, end: source.text.length, text: source.text.slice(readTo) },
    toCheck: spans.filter(worthChecking),
    cited: summary.sentences,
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
      // The scores of `lead` are only an order, which a sum would upset and their sign would hide.
      scores:
        method === "lead"
          ? words.map((_, i) => 1 - i / words.length)
          : sumToWords(words, attribution[method]),
      residual: decision.unconverged?.includes(method) ? decision.residual?.[method] : undefined,
      curves: decision.evaluation?.[method],
    }));
}

/** Gives each word what its sentence adds to the token's probability. */
export function bySentence(
  { sentences }: Evidence,
  { sentences: alone, probability }: DecisionEvidence,
): MethodEvidence {
  const scores = sentences.flatMap(([first, end], i) =>
    Array<number>(end - first).fill(Math.max(0, alone[i] - probability.empty)),
  );
  return { method: "gain in P_sent", scores };
}
