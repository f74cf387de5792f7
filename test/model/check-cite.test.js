import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "ava";
import { open, openRecords, review, run } from "../../dist/index.js";
import { agreesOnClaims, near, reference } from "../support/agreement.js";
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

for (const [kind, judge] of [
  ["classifier", "tiny/judge"],
  ["t5", "families/t5-1.1"],
  ["minicheck", "families/t5-1.1"],
  ["chat", "families/qwen2"],
]) {
  test(`a ${kind} judge answers as it does in transformers`, async (t) => {
    // Only the model's own name counts, and not that of a folder above it.
    const folder = join(scratch(t), "minicheck-trials", kind);
    mkdirSync(dirname(folder));
    symlinkSync(fixture(judge), folder);
    await agreesOnClaims(t, await openJudged(t, { judge: folder, citeOnly: true }), { kind, judge }, 1e-4);
  });
}

test("a judge that overflows in fp16 runs in bf16 there", async (t) => {
  const judge = fixture("families/t5-1.1");
  const [half, wide] = await Promise.all(
    ["fp16", "bf16"].map(async (dtype) => (await openJudged(t, { judge, dtype })).cite(OTTERS)),
  );
  t.deepEqual(half, wide);
});

test("a judge that nothing was fitted to gives its own probability, and a warning says so once", async (t) => {
  const scope = await openJudged(t, { citeOnly: true });
  const { premise, claim, logOdds } = reference("claims.jsonl")[0];
  const codes = [];
  const cite = () =>
    scope.cite({ text: premise, summary: claim }, { onWarning: ({ code }) => codes.push(code) });
  for (const { sentences } of [await cite(), await cite()])
    near(t, sentences[0].support, 1 / (1 + Math.exp(-logOdds)), 1e-4);
  t.deepEqual(codes, ["UNCALIBRATED"]);
});

test("offsets index the caller's own strings, and markup is no claim", async (t) => {
  const { summary, sentences } = await (await openJudged(t)).cite(MESSY);
  t.is(summary, MESSY.summary);
  t.deepEqual(
    sentences.map((sentence) => quoted(summary, sentence)),
    ["**Count:** Zoe\u0308 counted  40 otters", "The site is [secret](https://a.example)."],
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
  t.is(await citeAfter(8000), await citeAfter(200));
});

test("a summary may be longer than the judge, but a sentence that is goes unchecked", async (t) => {
  const scope = await openJudged(t, { citeOnly: true });
  const many = await scope.cite({ ...OTTERS, summary: "Otters have returned to a river. ".repeat(150) });
  t.is(many.sentences.length, 150);
  t.is(
    (await scope.cite({ text: `otters ${"x7".repeat(5000)}`, summary: "Otters swim." })).sentences.length,
    1,
  );
  for (const summary of ["otters and ".repeat(100).trim(), "otters and ".repeat(300).trim()])
    t.like(await scope.cite({ ...OTTERS, summary }), {
      sentences: [],
      unchecked: [{ text: summary, kind: "unreadable" }],
    });
});

test("cite never writes the summary, and refuses what it cannot read", async (t) => {
  const scope = await openJudged(t);
  const [text, summary] = ["Otters swim.", "Otters swim."];
  for (const [document, message] of [
    [{ text, answer: summary }, /no summary to check among its fields \("text", "answer"\).*explain --cite/],
    [{ text, sumary: summary }, /"sumary"/],
    [{ text, summary: `${">".repeat(5000)} Otters swim.` }, /nested/],
    [{ text, summary: `${"- ".repeat(5000)}Otters swim.` }, /nested/],
    [{ text, sources: [{ text }], summary }, /both/],
    [{ sources: [], summary }, /empty list of sources/],
    [{ sources: [{ url: text }], summary }, /malformed.*sources.*page_content/],
    [{ text, summary, question: 7 }, /malformed.*question/],
    [
      {
        sources: [
          { id: "a", text },
          { id: "a", text },
        ],
        summary,
      },
      /two sources with the id "a"/,
    ],
    [{ text: "--- ***", summary }, /no word/],
  ])
    await t.throwsAsync(scope.cite(document), { code: "INVALID_DOCUMENT", message });
  await t.throwsAsync(scope.explain({ sources: [{ text }] }), { message: /only `cite`/ });
});

test("a citation names its source, and its offsets index that text", async (t) => {
  const sources = [
    { id: "a", text: "Nobody was stung." },
    { text: " " },
    { text: "It rained.  Otters have returned." },
  ];
  const { sentences } = await (
    await openJudged(t)
  ).cite({ sources, summary: "Otters have returned. Nobody was stung." });
  t.like(
    sentences.map(({ citations }) => citations[0]),
    [
      { source: "2", start: 12, end: 33, text: "Otters have returned." },
      { source: "a", start: 0, end: 17 },
    ],
  );
});

test("a scope for citing alone needs no summarizer, and one for explaining no judge", async (t) => {
  const citing = await openJudged(t, { citeOnly: true, model: "./nowhere" });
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
  const { devices, checkpoints } = lazy.runtime;
  t.is(devices[0].modelOf(checkpoints.lm).index, 2, "it is loaded once, after the judge and the summarizer");
});

test("a model that neither classifies nor answers questions cannot be the judge", async (t) => {
  for (const judge of [TINY.lm, fixture("families/pegasus")])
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
  t.is(quoted(record.summary.text, record.summary.sentences[0]), "**Count:** Zoë counted 40 otters");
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

test("a record's citations have the layout of the source as it was given", async (t) => {
  const text = "| Plan | Price |\n|---|---|\n| Team | $12 |\n| Firm | $40 |";
  const { summary } = await (await openJudged(t)).explain({ text, summary: "Firm is $40." }, { cite: true });
  t.deepEqual(
    summary.sentences[0].citations.map(({ text }) => text),
    ["| Firm | $40 |", "| Plan | Price |"],
  );
});

test("a stored record is checked as its document is", async (t) => {
  const scope = await openJudged(t);
  const document = {
    text: "# Plans\r\n\r\n| Plan | Price |\r\n|---|---|\r\n| Firm | $40 |",
    summary: "Firm is $40.",
  };
  const record = JSON.parse(JSON.stringify(await scope.explain(document)));
  const [stored, direct] = await Promise.all(
    [record, document].map(async (input) => (await scope.cite(input)).sentences[0]),
  );
  near(t, stored.support, direct.support, 1e-4);
  t.deepEqual(
    stored.citations.map((citation) => quoted(record.source.text, citation)),
    ["| Firm | $40 |", "# Plans", "| Plan | Price |"],
  );
  const turns = "Ann: It rained.\nThe meeting then ended.";
  t.is(
    (await scope.explain({ ...document, text: turns })).source.layout,
    turns,
    "The second line is not Ann's.",
  );
  t.false(
    "layout" in (await scope.explain({ ...document, text: "The plan\ncosts $40.\n\nIt is new." })).source,
  );
});

// Version 0.2 stored no revision of the check, and version 0.3 stored 2.
for (const citing of [undefined, 2])
  test(`citations of revision ${citing ?? 1} are copied unchanged, and none is added to them`, async (t) => {
    const folder = scratch(t);
    const [old, scored, afresh, cut] = ["old", "scored", "afresh", "cut"].map((name) => join(folder, name));
    const data = writeLines(folder, "data.jsonl", [MESSY, OTTERS]);
    const options = { ...TINY, ...DEVICE, summaryField: "summary", cite: true };
    await run(data, { ...options, judge: JUDGE, out: old });
    for (const name of ["run.json", "records.jsonl"]) {
      const lines = readFileSync(join(old, name), "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      const earlier = { __proto__: null, citing, verdict: undefined, unchecked: undefined, support: 0.25 };
      const asEarlier = (key, value) => (key in earlier ? earlier[key] : value);
      writeFileSync(join(old, name), lines.map((line) => `${JSON.stringify(line, asEarlier)}\n`).join(""));
    }
    const summariesIn = async (out) =>
      (await collect((await openRecords(out)).records())).map(({ summary }) => summary);

    t.like(await run(data, { ...options, out: old }), { done: 2 });
    await run(old, { ...DEVICE, methods: ["lead"], out: scored });
    t.deepEqual(await summariesIn(scored), await summariesIn(old));
    await run(scored, { ...DEVICE, judge: JUDGE, out: afresh });
    t.true(
      (await summariesIn(afresh)).every(
        ({ sentences: [{ verdict, support }] }) => verdict && support !== 0.25,
      ),
    );

    cpSync(old, cut, { recursive: true });
    writeFileSync(join(cut, "records.jsonl"), "");
    await t.throwsAsync(run(data, { ...options, out: cut }), {
      code: "RUN_MISMATCH",
      message: /--judge.*new folder/,
    });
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
