/** A made-up record of a long source, in which direct gradients have scored every decision. */
import { seededUniforms } from "../../dist/base/random.js";
import { madeRecord } from "./made-records.js";

const SENTENCE_TOKENS = 20;
const WORDS =
  `the a of to in and on for with by from after council bridge river town school said opened closed
  new old first last year week Monday Friday police court club match plan work cost people three ten will has`.split(
    /\s+/,
  );

/** Each word is a token, and so is the stop that ends each sentence. */
function tokensOf(length, key) {
  return seededUniforms(length, key).map((u, i) => {
    if (i % SENTENCE_TOKENS === SENTENCE_TOKENS - 1) return ".";
    if (i % SENTENCE_TOKENS === 0) return i === 0 ? "The" : " The";
    return ` ${WORDS[Math.floor(u * WORDS.length)]}`;
  });
}

/** Three strong tokens, amid noise with a long tail. Every fourth decision has only the noise. */
function usualScores(decision, length) {
  const scores = seededUniforms(length, decision).map((u) => {
    const noise = 0.001 * Math.tan(3.135 * (u - 0.5));
    return Number(noise.toFixed(4)) + 0;
  });
  const peaks = decision % 4 === 3 ? [] : [6, 2.5, -1.5];
  seededUniforms(peaks.length, "peaks", decision).forEach(
    (u, i) => (scores[Math.floor(u * length)] = peaks[i]),
  );
  return scores;
}

/** `sourceTokens` is a multiple of 20. `scoresOf(decision, sourceTokens)` gives a decision's scores. */
export function longRecord(sourceTokens, summaryTokens, scoresOf = usualScores) {
  let text = "";
  const tokens = tokensOf(sourceTokens, "source").map((token, id) => ({
    id,
    start: text.length,
    end: (text += token).length,
  }));
  const sentences = Array.from({ length: sourceTokens / SENTENCE_TOKENS }, (_, i) => {
    const [first, end] = [SENTENCE_TOKENS * i, SENTENCE_TOKENS * (i + 1)];
    return { start: tokens[first].start + Number(i > 0), end: tokens[end - 1].end, tokens: [first, end] };
  });
  const decisions = tokensOf(summaryTokens, "summary").map((token, i) => ({
    text: token,
    sentences: sentences.map((_, k) => (k === i ? 0.8 : 0.03)),
    attribution: { "direct-gradients": scoresOf(i, sourceTokens) },
  }));
  const record = madeRecord("long", decisions, { methods: ["direct-gradients"], decisions: "all" });
  return { ...record, source: { text, tokens, sentences, truncated: false } };
}
