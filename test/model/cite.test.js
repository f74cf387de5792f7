import { join } from "node:path";
import test from "ava";
import { open, openRecords, review, run } from "../../dist/index.js";
import { agreesOnClaims, near } from "../support/agreement.js";
import { writeLines } from "../support/made-records.js";
import { collect, openTiny } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { DEVICE, fixture, JUDGE, OTTERS, TINY } from "../support/tiny.js";

const openJudged = (t, options) => openTiny(t, { judge: JUDGE, ...options });
const quoted = (text, { start, end }) => text.slice(start, end);

const MESSY = {
  text: "\ufeff  Zoe\u0308 counted 12 otters.\r\n\r\nThe  site is being kept secret. Nobody was stung.",
  summary:
    "Here is a summary:\r\n\r\n- **Count:** Zoe\u0308 counted  40 otters\r\n- The site is [secret](https://a.example).",
};

test("the judge and the summarizer read a claim as transformers does", async (t) => {
  await agreesOnClaims(t, await openJudged(t, { citeOnly: true }), "tiny", 1e-4);
});

test("offsets index the caller's own strings, and markup is no claim", async (t) => {
  const { summary, sentences } = await (await openJudged(t)).cite(MESSY);
  t.is(summary, MESSY.summary);
  t.deepEqual(
    sentences.map((sentence) => quoted(summary, sentence)),
    ["Zoe\u0308 counted  40 otters", "The site is [secret](https://a.example)."],
  );
  t.deepEqual(
    sentences.map(({ citations }) => quoted(MESSY.text, citations[0])),
    ["Zoe\u0308 counted 12 otters.", "The  site is being kept secret."],
  );
  for (const { support, spans } of sentences) {
    t.true(support > 0 && support < 1);
    for (const span of spans) t.true(span.text === quoted(summary, span) && span.risk <= 1 - support + 1e-6);
  }
});

test("evidence is found past what any model reads, and the work does not grow with the source", async (t) => {
  const scope = await openJudged(t, { citeOnly: true });
  async function citeAfter(filler) {
    const text = `${"The weather stayed dull all week. ".repeat(filler)}Otters returned to the Wensum in May.`;
    let gflop;
    const { sentences } = await scope.cite(
      { text, summary: "Otters are back in the Wensum." },
      { onCosts: (_, costs) => ({ gflop } = costs.citations) },
    );
    t.is(sentences[0].citations[0].start, text.indexOf("Otters"));
    return gflop;
  }
  t.is(await citeAfter(8000), await citeAfter(100));
});

test("a summary may be longer than the decoder, and so may one of its sentences", async (t) => {
  const scope = await openJudged(t, { citeOnly: true });
  const many = await scope.cite({ ...OTTERS, summary: "Otters have returned to a river. ".repeat(150) });
  t.is(many.sentences.length, 150);
  for (const summary of ["otters and ".repeat(300).trim(), "😀é".repeat(500)]) {
    const { sentences } = await scope.cite({ text: "x".repeat(5000), summary });
    t.deepEqual(
      sentences.map(({ text }) => text),
      [summary],
    );
  }
});

test("a sentence that shares nothing with the source cites nothing", async (t) => {
  const { sentences } = await (
    await openJudged(t)
  ).cite({ ...OTTERS, summary: "Bankers bought a zinc mine in Peru." });
  t.deepEqual(sentences[0].citations, []);
});

test("without a summary, the model's own is cited, in every family", async (t) => {
  for (const model of [TINY.model, fixture("families/t5"), fixture("families/llama-3")]) {
    const scope = await openJudged(t, { model, lm: model === TINY.model ? TINY.lm : model });
    const document = { ...OTTERS, summary: undefined };
    const { summary, sentences } = await scope.cite(document);
    t.is(summary, (await scope.explain(document)).summary.text);
    t.true(sentences.length > 0);
  }
});

test("a scope for citing alone needs no language model, and one for explaining no judge", async (t) => {
  const citing = await openJudged(t, { citeOnly: true, lm: "./nowhere" });
  t.is((await citing.cite(OTTERS)).sentences.length, 1);
  await t.throwsAsync(citing.explain(OTTERS), { code: "MODEL_NOT_FOUND", message: /nowhere/ });

  const explaining = await openTiny(t, { judge: "./nowhere" });
  t.false("judge" in (await explaining.explain(OTTERS)).settings);
  await t.throwsAsync(explaining.cite(OTTERS), { code: "MODEL_NOT_FOUND" });
});

test("a role is loaded when it is first needed, and gives what it does when loaded at once", async (t) => {
  const [lazy, eager] = await Promise.all([openJudged(t, { citeOnly: true }), openJudged(t)]);
  t.throws(() => lazy.settings(), { code: "INVALID_OPTION", message: /not loaded yet/ });
  const [first, second, expected] = await Promise.all(
    [lazy, lazy, eager].map((scope) => scope.explain(OTTERS)),
  );
  for (const record of [first, second]) near(t, record, expected, 1e-4);
  t.is(lazy.runtime.devices[0].models.lm.index, 2, "it is loaded once, after the judge");
});

test("a model that is no entailment classifier cannot be the judge", async (t) => {
  for (const judge of [TINY.lm, fixture("families/t5")])
    await t.throwsAsync(open({ ...TINY, ...DEVICE, judge, cite: true }), {
      code: "INVALID_MODEL",
      message: /cannot be the judge/,
    });
});

test("a record stores what cite finds, with offsets into its own texts, and review uses it", async (t) => {
  const scope = await openJudged(t);
  const [record, alone] = [await scope.explain(MESSY, { cite: true }), await scope.cite(MESSY)];
  const supports = (sentences) => sentences.map(({ support }) => support.toFixed(4));
  t.deepEqual(supports(record.summary.sentences), supports(alone.sentences));
  t.is(quoted(record.summary.text, record.summary.sentences[0]), "Zoë counted 40 otters");
  t.is(
    quoted(record.source.text, record.summary.sentences[1].citations[0]),
    "The site is being kept secret.",
  );

  const spans = record.summary.sentences.flatMap(({ spans }) => spans);
  const risks = (all) => all.map(({ risk }) => risk).sort();
  t.true(spans.length > 0);
  t.deepEqual(risks(review(record)), risks(spans));

  let costs;
  const again = await scope.explain(JSON.parse(JSON.stringify(record)), {
    cite: true,
    onCosts: (_, all) => (costs = all),
  });
  t.deepEqual([again, Object.keys(costs)], [record, []]);
});

test("a run gains citations, keeps them when it is continued, and can be estimated", async (t) => {
  const folder = scratch(t);
  const [plain, cited, scored] = ["plain", "cited", "scored"].map((name) => join(folder, name));
  await run(writeLines(folder, "data.jsonl", [MESSY]), {
    ...TINY,
    ...DEVICE,
    summaryField: "summary",
    out: plain,
  });
  await run(plain, { ...DEVICE, cite: true, judge: JUDGE, out: cited });
  await run(cited, { ...DEVICE, methods: ["lead"], out: scored });
  const [record] = await collect((await openRecords(scored)).records());
  t.is(record.summary.sentences.length, 2);

  const scope = await openJudged(t);
  t.true((await scope.estimate([MESSY], { cite: true })).passes > (await scope.estimate([MESSY])).passes);
});
