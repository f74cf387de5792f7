// `whatIf` is held to separate analyses of texts that were changed by hand.
import test from "ava";
import { wordsOf } from "../../dist/index.js";
import { near } from "../support/agreement.js";
import { sumscope } from "../support/cli.js";
import { openTiny } from "../support/scopes.js";
import { fixture, TINY_FLAGS } from "../support/tiny.js";

const TEXT = "Otters came on Monday. The bees left\non Monday too. Nobody saw the bees.";
const DOCUMENT = { id: "otters", text: TEXT, summary: "Otters came on Monday, and the bees left." };
const family = (name) => ({ model: fixture(`families/${name}`), lm: fixture(`families/${name}`) });
const swap = (from, to) => ({ replace: [{ from, to }] });

function logProbabilities({ summary, decisions }, configuration = "full") {
  return wordsOf(summary.text, decisions).map(({ tokens }) =>
    decisions.slice(...tokens).reduce((sum, { logProbability }) => sum + logProbability[configuration], 0),
  );
}
const inOrder = ({ words }, side) => words.toSorted((a, b) => a.start - b.start).map((word) => word[side]);

const CHANGES = [
  [swap("Monday", "Friday"), "Otters came on Friday. The bees left on Friday too. Nobody saw the bees."],
  [swap("on\r\nMonday too", "$& $1"), "Otters came on Monday. The bees left $& $1. Nobody saw the bees."],
  [swap(" the bees", ""), "Otters came on Monday. The bees left on Monday too. Nobody saw."],
  [{ without: [2] }, "Otters came on Monday. Nobody saw the bees."],
  [{ without: [3, 1, 3] }, "The bees left on Monday too."],
  [
    { replace: [...swap("Otters", "bees").replace, ...swap("bees", "Otters").replace], without: [3] },
    "bees came on Monday. The Otters left on Monday too.",
  ],
  [{ edited: "  It rained.\n" }, "It rained."],
];

for (const [name, models] of [
  ["BART", {}],
  ["T5", family("t5")],
  ["a chat model", family("qwen2")],
]) {
  test(`for ${name}, it agrees with two separate analyses`, async (t) => {
    const scope = await openTiny(t, { ...models, minLength: 4, maxLength: 12 });
    const record = await scope.explain(DOCUMENT);
    for (const [change, text] of CHANGES) {
      const result = await scope.whatIf(DOCUMENT, { ...change, regenerate: true });
      near(t, inOrder(result, "before"), logProbabilities(record), 5e-4);
      near(t, inOrder(result, "after"), logProbabilities(await scope.explain({ ...DOCUMENT, text })), 5e-4);
      t.is(result.regenerated, (await scope.explain({ text })).summary.text);
      t.is(inOrder(result, "text").join(""), DOCUMENT.summary);
      const moves = result.words.map(({ before, after }) => Math.abs(after - before));
      t.true(moves[0] > 0.01 && moves.every((move, i) => i === 0 || move <= moves[i - 1]));
    }
    const nothing = await scope.whatIf(DOCUMENT, { without: [1, 2, 3] });
    near(t, inOrder(nothing, "after"), logProbabilities(record, "empty"), 5e-4);

    const own = await scope.explain({ text: TEXT });
    const written = await scope.whatIf({ text: TEXT }, { without: [1] });
    t.is(written.summary, own.summary.text);
    near(t, inOrder(written, "before"), logProbabilities(own), 5e-4);
  });
}

test("given a record it makes one pass, unless the record is of other settings", async (t) => {
  const scope = await openTiny(t);
  const record = await scope.explain(DOCUMENT);
  async function ask(options) {
    let costs;
    const result = await scope.whatIf(record, {
      without: [1],
      ...options,
      onCosts: (_, all) => (costs = all),
    });
    return [result, Object.values(costs).reduce((sum, { passes }) => sum + passes, 0)];
  }
  const [result, passes] = await ask();
  t.is(passes, 1);
  near(t, result, await scope.whatIf(DOCUMENT, { without: [1] }), 5e-4);

  const prompt = "In short: {text}";
  const [prompted, more] = await ask({ prompt });
  t.is(more, 2);
  near(t, inOrder(prompted, "before"), logProbabilities(await scope.explain(DOCUMENT, { prompt })), 5e-4);
});

test("in a source that is cut, sentences keep their numbers, and a change past the cut is remarked on", async (t) => {
  const scope = await openTiny(t, { maxSourceTokens: 18 });
  const { source } = await scope.explain(DOCUMENT);
  t.is(source.sentences.length, 2);
  const text = "Otters came on Monday. Nobody saw the bees.";
  const result = await scope.whatIf(DOCUMENT, { without: [2] });
  near(t, inOrder(result, "after"), logProbabilities(await scope.explain({ ...DOCUMENT, text })), 5e-4);

  const codes = [];
  await scope.whatIf(DOCUMENT, { without: [3], onWarning: ({ code }) => codes.push(code) });
  t.deepEqual(codes, ["TRUNCATED", "UNCHANGED"]);
});

test("a change that cannot be made is refused with its cause", async (t) => {
  const scope = await openTiny(t);
  for (const [change, code, message] of [
    [swap("Tuesday", "Friday"), "INVALID_DOCUMENT", /has no "Tuesday" to replace\.$/],
    [swap("monday", "Friday"), "INVALID_DOCUMENT", /It has "Monday"/],
    [swap("M.nday", "Friday"), "INVALID_DOCUMENT", /has no "M.nday"/],
    [swap("e", "e".repeat(200_000)), "INVALID_DOCUMENT", /would grow past/],
    [{ without: [4] }, "INVALID_DOCUMENT", /no sentence 4. Its sentences are 1 to 3/],
    [{ without: [0] }, "INVALID_OPTION", /without/],
    [swap("", "x"), "INVALID_OPTION", /from/],
    [{ regenerate: true }, "INVALID_OPTION", /Say what to change/],
    [undefined, "INVALID_OPTION", /Say what to change/],
    [{ edited: "A.", without: [1] }, "INVALID_OPTION", /cannot be combined with other changes/],
    [{ without: [1], regenrate: true }, "INVALID_OPTION", /Unknown option "regenrate"/],
  ])
    await t.throwsAsync(scope.whatIf(DOCUMENT, change), { code, message });
});

test("the command prints the library's result, and needs no language model", async (t) => {
  const text = "It said a=b.\x1b[2J The otters came. Nobody saw.";
  const input = [{ ...DOCUMENT, text }, DOCUMENT].map((row) => JSON.stringify(row)).join("\n");
  const flags = ["-", ...TINY_FLAGS, "--lm", "./nowhere", "--summary-field", "summary", "--max-length", "12"];
  const ask = (...more) => sumscope(["what-if", ...flags, "--min-length", "4", ...more], { input });

  const { status, stdout, stderr } = await ask("--replace", "a\\=b=c=d", "--without", "1", "--json");
  t.is(status, 1);
  t.regex(stderr, /has no "a=b" to replace/);
  const change = { ...swap("a=b", "c=d"), without: [1] };
  near(t, JSON.parse(stdout), await (await openTiny(t)).whatIf({ ...DOCUMENT, text }, change), 5e-4);

  const shown = await ask("--without", "1,2", "--regenerate");
  t.regex(shown.stdout, /of 10 words moved[^]*word +before +after[^]*The difference[^]*\[-Otters.*\{\+/);
  t.false(shown.stdout.includes("\x1b"));
  for (const wrong of [[], ["--replace", "Monday"], ["--without", "0"]])
    t.is((await ask(...wrong)).status, 2);
});
