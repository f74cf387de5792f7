// Texts as they come: long, blank, strange.
import test from "ava";
import { recordSchema } from "../../dist/record/record.js";
import { near } from "../support/agreement.js";
import { openTiny } from "../support/scopes.js";
import { OTTERS, VOCABULARY } from "../support/tiny.js";

const tokens = (count) => "The" + " the".repeat(count - 1);

for (const count of [1021, 1022, 1023, 1024, 1025, 25_000]) {
  test(`a source of ${count} tokens`, async (t) => {
    const warnings = [];
    const scope = await openTiny(t);
    const { source } = await scope.explain(
      { text: tokens(count), summary: "The" },
      { onWarning: (w) => warnings.push(w.message) },
    );
    t.is(source.tokens.length, Math.min(count, 1022));
    t.is(source.truncated, count > 1022);
    t.deepEqual(
      warnings,
      count > 1022 ? [`Document "0": the model read only the first 1022 of its ${count} tokens.`] : [],
    );
  });
}

test("what cannot be analysed is refused by name", async (t) => {
  const scope = await openTiny(t);
  const refused = [
    [{ text: " \n\u00a0\ufeff" }, /is blank/],
    [{ sentences: ["", " "] }, /is blank/],
    [{}, /neither `text` nor `sentences`/],
    [{ text: 7 }, /malformed \(text/],
    [{ text: "A.", summary: " " }, /blank summary/],
    [{ text: "A.", summary: tokens(1023) }, /summary of 1023 tokens, but the decoder has room for 1022/],
    [{ text: "a".repeat(1_000_001) }, /above the limit/],
  ];
  for (const [document, message] of refused) {
    const error = await t.throwsAsync(scope.explain({ id: "odd", ...document }), {
      code: "INVALID_DOCUMENT",
      message,
    });
    t.regex(error.message, /^Document "odd"/);
  }
  await t.throwsAsync(scope.explain(null), { code: "INVALID_DOCUMENT" });
});

test("text that looks like a control token stays text, with exact offsets", async (t) => {
  const text = "Price <s>old</s> <mask> <pad>";
  const { source, decisions } = await (await openTiny(t)).explain({ text, summary: text });
  for (const spans of [source.tokens, decisions]) {
    t.true(spans.every(({ id }) => id > 3 && id < VOCABULARY));
    t.is(spans.map(({ start, end }) => text.slice(start, end)).join(""), text);
  }
});

test("a text gives the same record however it was saved", async (t) => {
  const scope = await openTiny(t);
  const plain = await scope.explain({ text: "The café shut. It is for sale.", summary: "A café shut." });
  const saved = await scope.explain({
    text: "\ufeffThe cafe\u0301\u00a0shut.\r\n\r\nIt  is\tfor sale.\r\n",
    summary: " A cafe\u0301  shut.\n",
  });
  t.deepEqual(saved, plain);
});

test("a record fits its schema, and survives JSON and structuredClone", async (t) => {
  const options = {
    methods: ["lead", "s+integrated-gradients"],
    decisions: "all",
    steps: 2,
    evaluate: true,
    fusion: true,
  };
  const record = await (await openTiny(t)).explain(OTTERS, options);
  t.deepEqual(recordSchema.parse(record), record);
  t.deepEqual(JSON.parse(JSON.stringify(record)), record);
  t.deepEqual(structuredClone(record), record);
});

test("a record of 500 by 60 tokens with one method is under 1 MB", async (t) => {
  const text = Array(25)
    .fill(`${tokens(19)}.`)
    .join(" ");
  const record = await (
    await openTiny(t)
  ).explain({ text, summary: tokens(60) }, { methods: ["attention"], decisions: "all" });
  t.deepEqual([record.source.tokens.length, record.decisions.length], [500, 60]);
  t.true(JSON.stringify(record).length < 1e6);
});

test.serial(
  "1,024 by 142 tokens is worked in pieces under the memory limit, with the same scores",
  async (t) => {
    async function within(megabytes) {
      const warnings = [];
      const scope = await openTiny(t, {
        methods: ["integrated-gradients"],
        decisions: [0, 70, 141],
        memory: megabytes * 2 ** 20,
      });
      const document = { text: tokens(1022), summary: tokens(142) };
      const { decisions } = await scope.explain(document, {
        onWarning: ({ message }) => warnings.push(message),
      });
      const peak = Math.max(...scope.runtime.devices[0].scheduler.takeUsage().peakBytes.values()) / 2 ** 20;
      return { decisions, peak, least: Number(/--memory (\d+)MB/.exec(warnings.join())?.[1]) };
    }
    const [roomy, pinched, starved] = [await within(1024), await within(32), await within(8)];
    t.true(roomy.peak > 64 && pinched.peak <= 32 && !pinched.least, `${roomy.peak} and ${pinched.peak} MB`);
    near(t, pinched.decisions, roomy.decisions, 1e-4);

    // One point of the path takes more than 8 MB. The limit that the warning names then holds.
    const advised = await within(starved.least);
    t.true(starved.peak > 8 && advised.peak <= starved.least && !advised.least);
  },
);

test("a stored summary that the new settings would not write counts as supplied", async (t) => {
  const scope = await openTiny(t);
  const first = await scope.explain({ ...OTTERS, summary: undefined });
  const warnings = [];
  const onWarning = ({ code, message }) => warnings.push(`${code} ${message}`);
  const second = await scope.explain(first, { beams: 1, minLength: 0, maxLength: 5, onWarning });
  t.deepEqual(second.summary, { text: first.summary.text, generated: false });
  t.regex(warnings.join(), /^SUMMARY_KEPT .* beams is 1, not 4/);
  t.true((await scope.explain(first, { temperature: 1 })).summary.generated);
});

test("a stored record keeps its summary and its methods, and only what is new is computed", async (t) => {
  const scope = await openTiny(t, { decisions: "all", maxSourceTokens: 20 });
  const first = await scope.explain({ ...OTTERS, summary: undefined }, { methods: ["occlusion"] });
  const stored = structuredClone(first);
  let stages;
  const second = await scope.explain(first, {
    methods: ["occlusion", "attention"],
    onCosts: (_, costs) => (stages = Object.keys(costs)),
  });
  t.deepEqual(stages, ["attention"]);
  near(t, second.decisions, first.decisions, 0);
  t.deepEqual([second.summary, second.source, first], [first.summary, first.source, stored]);

  const longer = await scope.explain(first, { maxSourceTokens: 100 });
  t.is(longer.source.sentences.length, 3);
  t.is(longer.decisions[0].attribution, undefined);
});
