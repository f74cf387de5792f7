// What a run takes over from the run that is its data, or from the folder that it resumes.
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { gatherStats, openRecords, run } from "../../dist/index.js";
import { editJson } from "../support/checkpoints.js";
import { writeLines } from "../support/made-records.js";
import { articles, valuesIn } from "../support/runs.js";
import { scratch } from "../support/scratch.js";
import { fixture, OTHER, TINY } from "../support/tiny.js";

const [T5, CHAT] = ["t5", "qwen2"].map((name) => fixture(`families/${name}`));
const MODELS = { bart: TINY, t5: { model: T5, lm: T5 }, chat: { model: CHAT } };

function setUp(t) {
  const folder = scratch(t);
  const data = writeLines(folder, "data.jsonl", articles(2));
  const notes = [];
  let runs = 0;
  async function go(from, options) {
    const out = options.out ?? join(folder, `run-${runs++}`);
    const summary = from ? undefined : "The otters eat.";
    await run(from?.out ?? data, {
      device: "cpu",
      threads: 1,
      summary,
      onNote: (note) => notes.push(note),
      ...options,
      out,
    });
    return { out, ...valuesIn(out, "records")[0], stages: Object.keys(valuesIn(out, "costs").at(-1).costs) };
  }
  return { folder, go, notes };
}

/** Makes a folder as version 0.2 wrote it. */
function asReleased({ out }) {
  function strip(stored) {
    delete stored.options;
    delete stored.settings.mostSteps;
    return stored;
  }
  editJson(join(out, "run.json"), strip);
  writeLines(out, "records.jsonl", valuesIn(out, "records").map(strip));
}

for (const released of [false, true]) {
  const kind = released ? "a released run" : "a run";
  for (const [from, to] of [
    ["t5", "bart"],
    ["t5", "chat"],
    ["bart", "t5"],
    ["chat", "bart"],
  ]) {
    test(`${kind} of ${from} gives ${to} what was chosen, and none of its own defaults`, async (t) => {
      const { go } = setUp(t);
      const chosen = { temperature: 0.7, maxLength: 17, methods: ["integrated-gradients"], sample: 1 };
      const first = await go(undefined, { ...MODELS[from], ...chosen });
      if (released) asReleased(first);
      const [second, fresh] = [
        await go(first, MODELS[to]),
        await go(undefined, { ...MODELS[to], ...chosen }),
      ];
      t.deepEqual(second.settings, fresh.settings);
      t.deepEqual(second.options, fresh.options);
    });
  }

  test(`a prompt chosen for ${kind} is inherited, and a model that does not fit gives way with a note`, async (t) => {
    const { go, notes } = setUp(t);
    const first = await go(undefined, {
      ...TINY,
      other: OTHER,
      tokenizer: TINY.model,
      prompt: "Shorten:\n{text}",
      steps: 5,
    });
    if (released) asReleased(first);
    const { settings } = await go(first, MODELS.chat);
    t.like(settings, {
      prompt: "Shorten:\n{text}",
      steps: 5,
      lm: { name: CHAT },
      other: undefined,
      tokenizer: undefined,
    });
    for (const role of ["lm", "other", "tokenizer"])
      t.regex(notes.join(), RegExp(`--${role} \\S+ does not fit`));

    notes.length = 0;
    t.like((await go(first, { model: OTHER })).settings, { lm: { name: TINY.lm }, other: { name: OTHER } });
    t.deepEqual(notes, []);
  });
}

test("a choice that equals the old default is a choice, and stays one down a chain of runs", async (t) => {
  const { go } = setUp(t);
  const first = await go(undefined, { ...MODELS.t5, prompt: "summarize: {text}" });
  const third = await go(await go(first, { methods: ["lead"] }), MODELS.bart);
  t.is(third.settings.prompt, "summarize: {text}");
  t.is(
    (await go(await go(await go(undefined, MODELS.t5), { methods: ["lead"] }), MODELS.bart)).settings.prompt,
    undefined,
  );
});

test("a released run whose model has moved keeps its choices, and one whose model is gone says what is lost", async (t) => {
  const { folder, go, notes } = setUp(t);
  const [before, after] = ["before", "after"].map((name) => join(folder, name));
  for (const place of [before, after]) cpSync(T5, place, { recursive: true });
  const first = await go(undefined, { model: before, lm: T5, prompt: "shorten: {text}", temperature: 1 });
  asReleased(first);
  rmSync(before, { recursive: true });
  t.like(await go(first, { model: after, methods: ["lead"] }), {
    settings: { prompt: "shorten: {text}" },
    stages: ["lead"],
  });
  t.like((await go(first, MODELS.bart)).settings, { prompt: undefined, temperature: 1 });
  t.regex(notes.join(), /before could not be loaded/);
});

test("a released run's integrals stay as they are, when it is resumed and when it takes a method", async (t) => {
  const { go } = setUp(t);
  const options = { ...TINY, methods: ["integrated-gradients"], decisions: [1] };
  const first = await go(undefined, { ...options, limit: 1 });
  t.is(first.settings.mostSteps, 128);
  asReleased(first);
  await go(undefined, { ...options, out: first.out });
  const [old, added] = valuesIn(first.out, "records");
  t.deepEqual([added.settings, added.options], [old.settings, undefined]);

  const second = await go(first, { methods: ["direct-gradients"] });
  t.like(second, {
    stages: ["direct-gradients"],
    settings: { steps: 16, mostSteps: undefined, directSteps: 4 },
  });
});

test("a released run with a foil is not resumed under the new meaning, and says what to do", async (t) => {
  const { go } = setUp(t);
  const options = { ...TINY, methods: ["occlusion"], foil: "the", decisions: "all" };
  const first = await go(undefined, { ...options, limit: 1 });
  asReleased(first);
  const before = readFileSync(join(first.out, "records.jsonl"), "utf8");
  await t.throwsAsync(go(undefined, { ...options, out: first.out }), {
    code: "RUN_MISMATCH",
    message: /foil.*new folder/,
  });
  t.is(readFileSync(join(first.out, "records.jsonl"), "utf8"), before);
});

test("direct gradients of the earlier path are copied or redone whole, and never mixed with new ones", async (t) => {
  const { go } = setUp(t);
  const options = { ...TINY, methods: ["direct-gradients"] };
  const first = await go(undefined, { ...options, steps: 8 });
  t.is(first.settings.directPath, "scaled-values");
  // As version 0.3 stored them: with 8 steps that the user did not choose, no path, and other numbers.
  function asEarlier(stored) {
    delete stored.settings.directPath;
    delete stored.options.steps;
    for (const { attribution } of stored.decisions ?? []) attribution["direct-gradients"].fill(7);
    return stored;
  }
  editJson(join(first.out, "run.json"), asEarlier);
  writeLines(first.out, "records.jsonl", valuesIn(first.out, "records").map(asEarlier));
  const areCopied = ({ decisions }) =>
    decisions.map(({ attribution }) => attribution["direct-gradients"].every((score) => score === 7));

  await t.throwsAsync(go(undefined, { ...options, out: first.out }), {
    code: "RUN_MISMATCH",
    message: /earlier path.*--method direct-gradients --out/,
  });

  const second = await go(first, { methods: ["lead"] });
  await go(first, { methods: ["lead"], out: second.out }); // The new folder does resume.
  for (const copy of [second, await go(second, { evaluate: true, ...TINY })]) {
    t.like(copy.settings, { directSteps: 8, directPath: undefined, methods: ["direct-gradients", "lead"] });
    t.false(areCopied(copy).includes(false));
  }

  for (const change of [{ methods: ["direct-gradients"] }, { temperature: 1 }]) {
    const redone = await go(second, change);
    t.like(redone.settings, { directSteps: 4, directPath: "scaled-values" });
    t.false(areCopied(redone).includes(true));
  }
});

test("scores made under another convention are neither resumed nor copied", async (t) => {
  const { go } = setUp(t);
  const options = { ...MODELS.chat, prompt: "In one sentence: {text}", methods: ["lead"] };
  const first = await go(undefined, { ...options, limit: 1 });
  t.truthy(first.settings.conventions);
  asReleased(first);
  for (const name of ["run.json", "records.jsonl"]) {
    const path = join(first.out, name);
    writeFileSync(path, readFileSync(path, "utf8").replace(/,"conventions":\[.*?\]/, ""));
  }
  await t.throwsAsync(go(undefined, { ...options, out: first.out }), {
    code: "RUN_MISMATCH",
    message: /conventions.*new folder/,
  });
  t.true((await go(first, {})).stages.includes("ablation"));
});

test("the costs of scores that are copied go with them, and those of scores that are redone do not", async (t) => {
  const { go } = setUp(t);
  const passesIn = async ({ out }) => {
    const set = await openRecords(out);
    const { costs } = (await gatherStats(set.records(), { costs: set.costs() })).evaluation;
    return ["occlusion", "direct-gradients"].map((method) => costs[method].passes / costs[method].documents);
  };
  const first = await go(undefined, { ...TINY, methods: ["occlusion", "direct-gradients"], decisions: [1] });
  const [occlusion] = await passesIn(first);
  const second = await go(await go(first, { evaluate: true }), { methods: ["lead"] });
  t.deepEqual(await passesIn(second), [occlusion, 1 + 2 * 4]);
  t.deepEqual(await passesIn(await go(second, { steps: 3 })), [occlusion, 1 + 2 * 3]);
  t.deepEqual(await passesIn(await go(second, { temperature: 1 })), [occlusion, 1 + 2 * 4]);
});
