// Agreement with transformers and Captum on the tiny models.
import test from "ava";
import { near, recordFor, reference, tolerances } from "../support/agreement.js";
import { collect, openTiny } from "../support/scopes.js";
import { OTHER, TINY } from "../support/tiny.js";

const TIGHT = tolerances({ numbers: 1e-4, scores: 2e-4 });
const MODELS = { summarizer: TINY.model, other: OTHER };
const cases = reference("tiny-cases.jsonl");
const [extras] = reference("tiny-extras.json");

// `other` has a scaled embedding, a <mask> row, and no forced <s>; `summarizer` is the opposite in each.
for (const [name, model] of Object.entries(MODELS)) {
  for (const expected of reference(`tiny-${name}.jsonl`)) {
    test(`${name}: every field of "${expected.id}"`, async (t) => {
      const scope = await openTiny(t, { model });
      const record = await recordFor(
        scope,
        cases.find(({ id }) => id === expected.id),
        expected,
      );
      near(t, record, expected, TIGHT);
      t.is(record.settings.filler, name === "other" ? "<mask>" : "<pad>");
    });
  }
}

test("a second summarizer is read with no source, from its own start", async (t) => {
  const { decisions } = await (await openTiny(t, { other: OTHER })).explain(extras.document);
  near(
    t,
    decisions.map(({ logProbability }) => logProbability.other),
    extras.otherLogProbability,
    1e-4,
  );
  near(
    t,
    decisions.map(({ distance }) => distance.other),
    extras.otherDistance,
    1e-4,
  );
});

test("sentence occlusion", async (t) => {
  const scope = await openTiny(t, { methods: ["sentence-occlusion"], decisions: "all" });
  const { source, decisions } = await scope.explain(extras.document);
  near(
    t,
    decisions.map((d) => d.sentenceAttribution["sentence-occlusion"]),
    extras.sentenceOcclusion,
    1e-4,
  );
  const lastToken = decisions.map((d) => d.attribution["sentence-occlusion"][source.tokens.length - 1]);
  near(
    t,
    lastToken,
    extras.sentenceOcclusion.map((row) => row.at(-1)),
    1e-4,
  );
});

test("contrastive occlusion", async (t) => {
  const scope = await openTiny(t, { methods: ["occlusion"], foil: extras.foil });
  // Chosen by its number, any piece of a word is set against the foil.
  const decisions = await Promise.all(
    extras.contrastiveOcclusion.map(
      async (_, i) => (await scope.explain(extras.document, { decisions: [i] })).decisions[i],
    ),
  );
  near(
    t,
    decisions.map((d) => d.attribution.occlusion),
    extras.contrastiveOcclusion,
    1e-4,
  );
});

test("documents searched together get the summaries that they get alone", async (t) => {
  const scope = await openTiny(t);
  const documents = extras.searches.texts.map((text) => ({ text }));
  const together = await collect(scope.explainAll(documents));
  for (const [i, document] of documents.entries()) {
    near(t, together[i].decisions, (await scope.explain(document)).decisions, 1e-4);
  }
});

test("a generated summary's probabilities are teacher-forced, whatever the decoder's start", async (t) => {
  const scope = await openTiny(t, { decoderStart: "bare" });
  const generated = await scope.explain({ text: extras.searches.texts[1] });
  const unseen = { ...generated, settings: { ...generated.settings, temperature: 9 } }; // so that nothing is reused
  near(t, (await scope.explain(unseen)).decisions, generated.decisions, 1e-4);
  t.true(
    generated.decisions.some(({ id, top }) => top.full[0].id !== id),
    "a token that is not the top one shows as such",
  );
});
