import test from "ava";
import { citationsOf, sharesOf } from "../../dist/support/cite/citations.js";
import { wordsOfClaim } from "../../dist/support/cite/features.js";
import { Passages } from "../../dist/support/passages.js";
import { splitText } from "../../dist/text/source.js";
import { near } from "../support/agreement.js";

const logs = (...probabilities) => probabilities.map(Math.log);

test("each token is divided among the rivals, and an even share is 1", (t) => {
  // The first takes 3/4 of one token and 1/2 of the other: a mean of 5/8, against an even 1/2.
  near(t, sharesOf([logs(0.6, 0.1), logs(0.2, 0.1)]), [5 / 4, 3 / 4], 1e-12);
});

test("a token that one rival rules out counts for one token, and no more", (t) => {
  const others = logs(0.9, 0.9, 0.9);
  // 3 × 9/10 of four tokens, against 1 + 3 × 1/10.
  near(t, sharesOf([[-2000, ...others], logs(0.5, 0.1, 0.1, 0.1)]), [1.35, 0.65], 1e-12);
});

test("of two passages with the same words, the one that lets the summarizer foresee the claim is first", (t) => {
  const passages = new Passages(splitText("Otters chase seals. Nobody came. Seals chase otters.", true));
  const first = (...readings) => {
    const reading = {
      text: "The seals often chase the otters.",
      tokens: [],
      judgements: [{ passages: [0] }],
      rivals: [0, 2].map((passage, i) => ({ passage, logProbabilities: readings[i] })),
    };
    return citationsOf(reading, wordsOfClaim(reading, passages), passages, 0)[0].passage;
  };
  t.is(first(logs(0.1, 0.2), logs(0.7, 0.8)), 2);
  t.is(first(logs(0.7, 0.8), logs(0.1, 0.2)), 0);
});
