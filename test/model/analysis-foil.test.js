// Which tokens a target owns, and which of them a foil is set against.
import test from "ava";
import { near } from "../support/agreement.js";
import { openTiny } from "../support/scopes.js";
import { fixture } from "../support/tiny.js";

const text = "The otters have returned to the river. Nobody was stung.";
const FAMILIES = {
  "byte-level": {},
  SentencePiece: { model: fixture("families/t5"), lm: fixture("families/t5") },
  chat: { model: fixture("families/qwen2"), lm: fixture("families/qwen2") },
};

for (const [kind, models] of Object.entries(FAMILIES)) {
  for (const [word, foil, before = "The "] of [
    ["Quixote", "the"],
    ["the", "Quixote", "All "],
    ["Quixote", "Quizzes"],
    ["big Quixote", "big otters"],
    ["Quixote", "otters", ""],
  ]) {
    test(`${kind}: "${before}${word}" is set against "${foil}" where the two part`, async (t) => {
      const scope = await openTiny(t, { ...models, methods: ["occlusion"], temperature: 1 });
      const explain = async (word, options) =>
        (await scope.explain({ text, summary: `${before}${word} left.` }, options)).decisions;
      const [contrasted, plain, other] = await Promise.all([
        explain(word, { target: word, foil }),
        explain(word, { decisions: "all" }),
        explain(foil, { decisions: "all" }),
      ]);
      const scored = [...contrasted.keys()].filter((i) => contrasted[i].attribution);
      t.is(
        scored
          .map((i) => contrasted[i].text)
          .join("")
          .trim(),
        word,
      );
      t.is(contrasted[scored[0]].start, before.trimEnd().length, "the word owns the space before it");

      const parting = plain.findIndex(({ id }, i) => id !== other[i].id);
      t.like(contrasted[parting].foil, { id: other[parting].id });
      near(
        t,
        contrasted[parting].foil,
        { probability: other[parting].probability.full, logProbability: other[parting].logProbability.full },
        1e-4,
      );
      for (const i of scored) {
        const expected = plain[i].attribution.occlusion.map(
          (score, at) => score - (i <= parting ? other[i].attribution.occlusion[at] : 0),
        );
        near(t, contrasted[i].attribution.occlusion, expected, 1e-4);
        t.is(contrasted[i].foil === undefined, i > parting);
      }
    });
  }
}

test("SentencePiece has a token for the space alone, which the tests above rely on", async (t) => {
  const scope = await openTiny(t, FAMILIES.SentencePiece);
  const { decisions } = await scope.explain({ text, summary: "The Quixote" });
  t.true(decisions.some(({ text }) => text === " "));
});

test("with no target, each chosen word is explained whole, and has the foil at its first token", async (t) => {
  const scope = await openTiny(t, { methods: ["occlusion"], foil: "the", decisions: "all" });
  const { decisions } = await scope.explain({ text, summary: "Quixote Quixote" }, { sample: 1 });
  const scored = decisions.filter(({ attribution }) => attribution);
  t.is(
    scored
      .map(({ text }) => text)
      .join("")
      .trim(),
    "Quixote",
  );
  t.deepEqual(scored.map(({ foil }) => foil?.text.trim()).filter(Boolean).length, 1);
  t.truthy(scored[0].foil);
});

test("a foil that begins with the whole word parts from it at the next token", async (t) => {
  const scope = await openTiny(t, { methods: ["occlusion"] });
  const { decisions } = await scope.explain(
    { text, summary: "All the otters" },
    { target: "the", foil: "the river" },
  );
  const [same, parting] = decisions.filter(({ foil }) => foil);
  t.deepEqual([same.text, same.foil.text], [" the", " the"]);
  t.true(" otters".startsWith(parting.text) && " river".startsWith(parting.foil.text));
});

test("stored scores are redone where another choice of decisions moves the foil", async (t) => {
  const scope = await openTiny(t, { methods: ["occlusion"], foil: "the" });
  const document = { text, summary: "Quixote" };
  const piece = await scope.explain(document, { decisions: [1] });
  t.truthy(piece.decisions[1].foil);
  const [again, fresh] = await Promise.all(
    [piece, document].map((input) => scope.explain(input, { target: "Quixote" })),
  );
  t.is(again.decisions[1].foil, undefined);
  near(t, again.decisions, fresh.decisions, 1e-4);
});
