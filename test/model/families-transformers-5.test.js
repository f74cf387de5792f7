// Every family, on the same tiny checkpoints as transformers 5 saves them.
import { copyFileSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import test from "ava";
import { near, reference } from "../support/agreement.js";
import { scratch } from "../support/scratch.js";
import { openTiny } from "../support/scopes.js";
import { fixture, TINY } from "../support/tiny.js";

const idsOf = (tokens) => tokens.map(({ id }) => id);

for (const { model: first, files, source, padded, summary, ...expected } of reference(
  "transformers-5.jsonl",
)) {
  test(`${basename(first)}: the ids and the numbers are those of transformers 5`, async (t) => {
    const model = scratch(t);
    for (const file of files) {
      const places = [`transformers-5/${basename(first)}/${file}`, `${first}/${file}`].map(fixture);
      copyFileSync(places.find(existsSync), join(model, file));
    }
    const lm = first.startsWith("tiny/") ? TINY.lm : model;
    const scope = await openTiny(t, { model, lm, prompt: "{text}", probing: false, verbatim: true });
    const { decisions } = await scope.explain({ text: source, summary });
    t.deepEqual(idsOf(decisions), expected.summaryIds);
    near(
      t,
      decisions.map(({ logProbability }) => logProbability.full),
      expected.logProbabilities,
      1e-4,
    );

    const prompt = scope.runtime.checkpoints.summarizer.prompt();
    const texts = [
      [source, expected.promptIds],
      ...(expected.paddedIds ? [[padded, expected.paddedIds]] : []),
    ];
    for (const [text, ids] of texts) {
      const { head, tokens, tail } = await prompt.tokenize(text);
      t.deepEqual([...head, ...idsOf(tokens), ...tail], ids, JSON.stringify(text));
      t.deepEqual([tokens[0].start, tokens.at(-1).end], [0, text.length]);
    }
  });
}
