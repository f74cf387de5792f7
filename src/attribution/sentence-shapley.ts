import type { Method, Subject } from "./method.js";
import { ranking } from "./scores.js";
import { drawsFor, valuesOf } from "./subsets.js";

/** What a sentence adds to those before it, on average over all orders of the sentences. */
export const sentenceShapley: Method = {
  name: "sentence-shapley",
  scores: "sentences",
  reads: ["seed", "samples"],
  async attribute(subject) {
    const coversAll = 2 ** subject.source.sentences.length <= subject.settings.samples!;
    const scores = await (coversAll ? exact(subject) : sampled(subject));
    return scores.map((sentences) => ({ sentences }));
  },
};

const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));

/** From every subset. A subset's number has a bit for each sentence. */
async function exact(subject: Subject): Promise<number[][]> {
  const sentences = [...subject.source.sentences.keys()];
  const count = sentences.length;
  const subsets = Array.from({ length: 2 ** count }, (_, bits) => sentences.filter((i) => bits & (1 << i)));
  // The share of the orders in which just this subset comes before a sentence outside it.
  const shares = subsets.map(
    ({ length }) => (factorial(length) * factorial(count - length - 1)) / factorial(count),
  );
  return (await valuesOf(subject, subsets)).map((values) =>
    sentences.map((i) =>
      shares.reduce((sum, share, bits) => sum + share * (values[bits | (1 << i)] - values[bits]), 0),
    ),
  );
}

/**
 * From as many random orders as the samples pay for. Each runs from no sentence to all, so the scores keep their sum.
 * Every other order is the one before it reversed, which is exact for all that pairs of sentences do together.
 */
async function sampled(subject: Subject): Promise<number[][]> {
  const count = subject.source.sentences.length;
  const samples = subject.settings.samples!;
  // With more sentences than samples, a step adds several, and they share its gain.
  const steps = Math.min(count, samples - 1);
  const sizes = Array.from({ length: steps + 1 }, (_, step) => Math.round((step * count) / steps));
  // The first and the last subset are the same in every order, and run once.
  const affordable = steps > 1 ? Math.floor((samples - 2) / (steps - 1)) : 1;
  const orders = Array.from({ length: affordable > 1 ? affordable - (affordable % 2) : 1 }, (_, i) => {
    const order = ranking(drawsFor(subject, Math.floor(i / 2)));
    return i % 2 === 0 ? order : order.reverse();
  });

  const subsets = orders.flatMap((order) => sizes.map((size) => order.slice(0, size)));
  return (await valuesOf(subject, subsets)).map((values) => {
    const scores = Array<number>(count).fill(0);
    for (const [i, order] of orders.entries()) {
      const along = values.slice(i * sizes.length, (i + 1) * sizes.length);
      for (let step = 1; step <= steps; step++) {
        const added = order.slice(sizes[step - 1], sizes[step]);
        for (const sentence of added)
          scores[sentence] += (along[step] - along[step - 1]) / added.length / orders.length;
      }
    }
    return scores;
  });
}
