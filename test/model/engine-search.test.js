// Beam search gives the ids that transformers gives.
import { join } from "node:path";
import test from "ava";
import { reference } from "../support/agreement.js";
import { copyOf, editJson } from "../support/checkpoints.js";
import { collect, openTiny } from "../support/scopes.js";
import { OTHER, TINY } from "../support/tiny.js";

const [{ searches }] = reference("tiny-extras.json");

for (const { model: name, changes, ids } of searches.runs) {
  test(`${name} with ${JSON.stringify(changes)}`, async (t) => {
    const forcesStart = name === "summarizer";
    const model = copyOf(t, forcesStart ? TINY.model : OTHER);
    editJson(join(model, forcesStart ? "generation_config.json" : "config.json"), (config) =>
      Object.assign(config, changes),
    );

    const scope = await openTiny(t, { model });
    const records = await collect(scope.explainAll(searches.texts.map((text) => ({ text }))));
    t.deepEqual(
      records.map(({ decisions }) => decisions.map(({ id }) => id)),
      ids.map((row) => row.slice(forcesStart ? 2 : 1, row.at(-1) === 2 ? -1 : undefined)),
    );
  });
}

test("options override the checkpoint, and a summary that is cut is pointed out", async (t) => {
  const warnings = [];
  const scope = await openTiny(t);
  const record = await scope.explain(
    { text: searches.texts[1] },
    { beams: 6, maxLength: 14, onWarning: (w) => warnings.push(w.code) },
  );
  const { ids } = searches.runs.find(({ changes }) => changes.num_beams === 6);
  t.deepEqual(
    record.decisions.map(({ id }) => id),
    ids[1].slice(2, -1),
  );
  t.deepEqual(warnings, ["LENGTH_LIMIT"]);
});

test("a generation setting that we lack is refused, but not for supplied summaries", async (t) => {
  const model = copyOf(t);
  editJson(join(model, "generation_config.json"), (config) => (config.bad_words_ids = [[7]]));
  const scope = await openTiny(t, { model });
  await t.throwsAsync(scope.explain({ text: "It rained." }), {
    code: "INVALID_MODEL",
    message: /bad_words_ids/,
  });
  t.is((await scope.explain({ text: "It rained.", summary: "Rain" })).summary.text, "Rain");
});
