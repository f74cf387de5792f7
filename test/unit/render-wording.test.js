import test from "ava";
import fc from "fast-check";
import { alternativeOf, cutFigure, supportLabel } from "../../dist/render/wording.js";
import { review } from "../../dist/check/review/review.js";
import { invent } from "../support/invented.js";
import { checkStatements } from "../support/statements.js";

/** Mostly beside the places where a figure or a statement changes. */
const chance = fc.oneof(
  fc.double({ min: 0, max: 1, noNaN: true }),
  fc
    .tuple(
      fc.constantFrom(0, 0.005, 0.1, 0.105, 0.4, 0.495, 0.5, 0.6, 0.8, 1),
      fc.integer({ min: -60, max: 60 }),
    )
    .map(([edge, off]) => Math.min(1, Math.max(0, edge + off / 10_000))),
);

test("whatever a token's numbers, what is said of it agrees with them as they are shown", (t) => {
  const decision = fc.record({
    mode: fc.constantFrom("CTX", "CTX", "LM", "PT", "FT", "OTHER"),
    probability: fc.record({ full: chance, empty: chance, lm: chance }),
    sentences: fc.array(chance, { minLength: 1, maxLength: 3 }),
  });
  fc.assert(
    fc.property(decision, (one) => checkStatements(t, one)),
    { seed: 1, numRuns: 5000 },
  );
});

test("a support is shown on its verdict's side of each threshold", (t) => {
  const agrees = fc.property(chance, (support) => {
    const figure = Number(cutFigure(support));
    const expected = figure < 0.5 ? "Not supported" : figure < 0.8 ? "Doubtful" : "Supported";
    t.is(supportLabel({ support, spans: [], citations: [{}] }), expected);
  });
  fc.assert(agrees, { seed: 1, numRuns: 1000 });
});

test("what the model prefers is named as its first guess stands in the table", (t) => {
  for (const [guess, said] of [
    [" the", "“the”"],
    [" car", "“car”"],
    [" Ann", "“Ann”"],
    [" Kirk", "“Kirk”, as in “Kirkwall”"],
    [" Zog", "a word that starts “Zog”"],
  ]) {
    const top = { full: [{ id: 2, text: guess, probability: 0.9 }], empty: [], lm: [] };
    const sentences = ["Annie and Ann sold their carpets in Kirkwall"];
    const [span] = review(
      invent({ id: "a", sentences, summary: "in Derby", decisions: { 1: { full: 0.01, top } } }),
    );
    t.is(alternativeOf(span), `The model prefers ${said}.`);
  }
});
