// A search that goes on from given words writes what transformers does.
import test from "ava";
import { recordSchema } from "../../dist/record/record.js";
import { renderExplanation } from "../../dist/render/terminal/explanation.js";
import { near, reference } from "../support/agreement.js";
import { collect, openTiny } from "../support/scopes.js";
import { fixture, OTTERS } from "../support/tiny.js";

const CASES = reference("prefixes.jsonl");
const idsOf = ({ decisions }) => decisions.map(({ id }) => id);
const logsOf = ({ decisions }) => decisions.map(({ logProbability }) => logProbability.full);
const ARTICLE = { text: OTTERS.sentences.join(" ") };

for (const name of new Set(CASES.map(({ model }) => model))) {
  test(name, async (t) => {
    const cases = CASES.filter(({ model }) => model === name);
    const scope = await openTiny(t, { model: fixture(name), lm: fixture(cases[0].lm) });
    for (const { options, texts, ids } of cases) {
      const records = await collect(
        scope.explainAll(
          texts.map((text) => ({ text })),
          options,
        ),
      );
      t.deepEqual(records.map(idsOf), ids, JSON.stringify(options));
      for (const { summary } of records) t.like(summary, { prefix: options.prefix, generated: true });
    }

    // The given tokens have the model's own probabilities, which a pass over the same ids gives too.
    const record = await scope.explain(ARTICLE, cases.at(-1).options);
    const again = await scope.explain(record, { ...cases.at(-1).options, temperature: 1 });
    near(t, logsOf(record), logsOf(again), 1e-4);
    t.deepEqual(again.summary, record.summary);
  });
}

test("the terminal names the given words, also once the summary is only kept", async (t) => {
  const scope = await openTiny(t);
  const record = await scope.explain(ARTICLE, { prefix: " The  site\n", maxLength: 20 });
  const kept = await scope.explain(record, { maxLength: 20 });
  t.like(kept.summary, { prefix: "The site", generated: false });
  t.regex(renderExplanation(kept, { width: 100, colour: false }), /made to begin .The site./);
  t.is((await scope.estimate([ARTICLE], { prefix: "The site", maxLength: 20 })).documents, 1);
});

test("a prefix that leaves no room is refused, and one beside a supplied summary is pointed out", async (t) => {
  const scope = await openTiny(t);
  await t.throwsAsync(scope.explain(ARTICLE, { prefix: OTTERS.sentences[0], maxLength: 6, minLength: 0 }), {
    code: "INVALID_OPTION",
    message: /needs --max-length \d+/,
  });
  const warnings = [];
  const { summary } = await scope.explain(OTTERS, {
    prefix: "Bees",
    onWarning: ({ message }) => warnings.push(message),
  });
  t.deepEqual(summary, { text: OTTERS.summary, generated: false });
  t.regex(warnings.join(), /prefix goes unused/);
});

test("a prefix that the vocabulary cannot spell keeps the user's words, also when its record is continued", async (t) => {
  const model = fixture("families/t5");
  const scope = await openTiny(t, { model, lm: model, prefix: "Zoë left", minLength: 12, maxLength: 20 });
  const record = recordSchema.parse(await scope.explain({ text: "Otters have returned." }));
  t.true(record.decisions.some(({ id }) => id === scope.runtime.checkpoints.summarizer.tokenizer.unknown));
  t.like(record.summary, { prefix: "Zoë left", generated: true });
  t.regex(record.summary.text, /^Zoë left./);
  t.deepEqual(await scope.explain(record), record);
});
