// Every public entry either uses an option or refuses it by name.
import { join } from "node:path";
import test from "ava";
import * as library from "../../dist/index.js";
import { SETTINGS, STORED_OPTIONS } from "../../dist/options/settings.js";
import { OPTIONS } from "../../dist/options/table.js";
import { writeLines } from "../support/made-records.js";
import { valuesIn } from "../support/runs.js";
import { collect, openTiny } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { fixture, TINY } from "../support/tiny.js";

const JUDGE = fixture("tiny/judge");
const OTTERS = {
  text: "Otters have returned to a river in Yorkshire. The site is being kept secret.",
  summary: "Otters are back.",
};
const MODELS = "model lm other tokenizer judge base preset";
const DEVICE = "device dtype threads batchSize memory";
const SUMMARY = "beams minLength maxLength maxSourceTokens prompt prefix verbatim decoderStart";
const ANALYSIS = `${SUMMARY} temperature probing fusion cite methods decisions target sample sameDecisions seed foil
  steps mostSteps topSentences samples evaluate`;
const PROGRESS = "signal onProgress";
const OBSERVERS = `${PROGRESS} onWarning onSummary onCosts`;
const INPUT = "format summary summaryField textField idField keepFields limit shard onNote";
const CHANGE = "replace without edited regenerate";

/** The options that the manual gives each entry. */
const USED = Object.entries({
  open: `${MODELS} citeOnly ${DEVICE} ${ANALYSIS} ${OBSERVERS}`,
  setup: `${MODELS} citeOnly cite device dtype cuda ${PROGRESS}`,
  diagnose: `${MODELS} ${DEVICE}`,
  exportModel: `base tokenizer ${PROGRESS}`,
  settings: ANALYSIS,
  explain: `${ANALYSIS} ${OBSERVERS}`,
  explainAll: `${ANALYSIS} ${OBSERVERS} onError`,
  cite: `${PROGRESS} onWarning onCosts failBelow`,
  citeAll: `${PROGRESS} onWarning onCosts failBelow onError`,
  whatIf: `${CHANGE} ${SUMMARY} ${OBSERVERS}`,
  whatIfAll: `${CHANGE} ${SUMMARY} ${OBSERVERS} onError`,
  estimate: `${ANALYSIS} ${PROGRESS} onError tflops`,
  benchStages: `${ANALYSIS} ${OBSERVERS}`,
  benchTwoStage: `method only extrapolate out ${PROGRESS} onWarning onEstimate`,
  serve: "port host allowHosts token maxTflop citeOnly articles publicArticles onNote",
  readDocuments: `${INPUT} toCite onBadRow`,
  readTexts: "field prefer onNote onBadRow",
  run: `${MODELS} ${DEVICE} ${ANALYSIS} ${OBSERVERS} ${INPUT} out queue lookAhead onCounts onFailure`,
  work: `${MODELS} ${DEVICE} ${PROGRESS} queue idle onNote onDocument`,
  gatherStats: "costs by signal",
  findOverlap: PROGRESS,
  countBigrams: `${PROGRESS} tokenizer`,
  trace: PROGRESS,
  compareRuns: "signal",
  compareSeries: "signal",
  exportDecisions: "force signal",
  exportTable: "table top force signal",
  drawFigure: "word decision matrix method",
  writeReport: "out figures labels embed embedSize signal",
}).map(([entry, names]) => [entry, names.split(/\s+/)]);
const ALL_NAMES = new Set([
  ...USED.flatMap(([, names]) => names),
  ...Object.keys(OPTIONS),
  "storedJudge",
  "modelOf",
  "id",
]);
const WITHOUT_OPTIONS =
  `SumscopeError twoStage readScores averageToSentences spanScores sumToWords wordScores wordsOf
  openRecords review`.split(/\s+/);

async function finish(result) {
  return (await result)?.[Symbol.asyncIterator] ? collect(result) : result;
}

test("each entry checks the value of every option that it uses, and refuses every other by name", async (t) => {
  const scope = await openTiny(t);
  const record = await scope.explain(OTTERS);
  const [set, out] = [{ settings: record.settings, records: () => [record] }, join(scratch(t), "out.csv")];
  const ARGUMENTS = {
    ...{ open: [], setup: [], diagnose: [], work: [], settings: [], exportModel: [TINY.model, out] },
    ...{ explain: [OTTERS], cite: [OTTERS], whatIf: [OTTERS], drawFigure: [record], serve: [scope] },
    ...{
      benchStages: [scope, []],
      benchTwoStage: [scope, []],
      readDocuments: [out],
      readTexts: [out],
      run: [out],
    },
    ...{ findOverlap: [[], []], countBigrams: [[], []], trace: [[], []], compareRuns: [[], []] },
    ...{ exportDecisions: [set, out], exportTable: [[set], out] },
  };
  const faults = [];
  for (const [entry, used] of USED) {
    const call = entry in scope ? scope[entry].bind(scope) : library[entry];
    for (const name of ALL_NAMES) {
      // No option takes a bigint, so no call gets as far as its work.
      const attempt = async () => finish(call(...(ARGUMENTS[entry] ?? [[]]), { [name]: 7n }));
      const { code, message } = await attempt().then(
        () => ({}),
        (error) => error,
      );
      const expected = used.includes(name)
        ? `Option "${name}" expects|malformed \\(${name}`
        : `Unknown option "${name}" for ${entry}|Option "${name}" belongs to open`;
      if (code !== "INVALID_OPTION" || !RegExp(expected).test(message))
        faults.push(`${entry} ${name}: ${message}`);
    }
  }
  t.deepEqual(faults, []);
  const listed = [...USED.map(([entry]) => entry), ...WITHOUT_OPTIONS];
  t.deepEqual(
    Object.keys(library).filter((name) => !listed.includes(name)),
    [],
  );
});

test("every callback that an entry accepts is called", async (t) => {
  const folder = scratch(t);
  const cut = { maxSourceTokens: 20 }; // This gives a warning, as the judge's lack of calibration does.
  const rows = [OTTERS, { text: " " }];
  const data = writeLines(
    folder,
    "data.jsonl",
    rows.map(({ text }) => ({ text, highlights: "Otters." })),
  );
  const fresh = () => openTiny(t, { ...cut, judge: JUDGE, maxLength: 8 });
  const change = { replace: [{ from: OTTERS.text.split(" ")[0], to: "Some" }] };
  const CALLS = {
    explain: async (options) => (await fresh()).explain(OTTERS, options),
    explainAll: async (options) => (await fresh()).explainAll(rows, options),
    cite: async (options) => (await fresh()).cite(OTTERS, options),
    citeAll: async (options) => (await fresh()).citeAll(rows, options),
    whatIf: async (options) => (await fresh()).whatIf(OTTERS, { ...change, ...options }),
    whatIfAll: async (options) => (await fresh()).whatIfAll(rows, { ...change, ...options }),
    estimate: async (options) => (await fresh()).estimate(rows, options),
    benchStages: async (options) => library.benchStages(await fresh(), [OTTERS], options),
    readDocuments: (options) => library.readDocuments(data, options),
    run: (options) =>
      library.run(data, {
        ...TINY,
        ...cut,
        maxLength: 8,
        device: "cpu",
        out: join(folder, "run"),
        ...options,
      }),
    // Only a download or a build would call the onProgress of open().
    open: async ({ onWarning, onSummary, onCosts, onProgress }) =>
      (await openTiny(t, { ...cut, onWarning, onSummary, onCosts })).explain(OTTERS, { onProgress }),
  };
  const silent = [];
  for (const [entry, names] of USED.filter(([entry]) => entry in CALLS)) {
    const uncalled = new Set(names.filter((name) => /^on[A-Z]/.test(name)));
    const callbacks = Object.fromEntries([...uncalled].map((name) => [name, () => uncalled.delete(name)]));
    await finish(await CALLS[entry](callbacks));
    silent.push(...[...uncalled].map((name) => `${entry} ${name}`));
  }
  t.deepEqual(silent, []);
});

test("a call's own observer replaces the one that open() was given", async (t) => {
  const heard = [];
  const scope = await openTiny(t, { onSummary: () => heard.push("open") });
  await scope.explain(OTTERS, { onSummary: () => heard.push("call") });
  await scope.estimate([OTTERS]);
  await scope.explain(OTTERS);
  t.deepEqual(heard, ["call", "open"]);
});

test("a run that is given a judge stores its citations", async (t) => {
  const folder = scratch(t);
  const out = join(folder, "run");
  const options = { ...TINY, judge: JUDGE, summaryField: "summary", device: "cpu", out };
  await library.run(writeLines(folder, "data.jsonl", [OTTERS]), options);
  t.true(valuesIn(out, "records")[0].summary.sentences.length > 0);
});

test("the check needs no model but its judge, in the library and in the service", async (t) => {
  const scope = await openTiny(t, { citeOnly: true, judge: JUDGE, model: join(scratch(t), "absent") });
  const service = await library.serve(scope, { port: 0 });
  t.teardown(() => service.close());
  const { text, summary } = OTTERS;
  const reply = await fetch(`${service.url}/cite`, {
    method: "POST",
    body: JSON.stringify({ text, summary }),
  });
  t.deepEqual(await reply.json(), await scope.cite({ text, summary }));
  t.deepEqual(Object.keys(scope.runtime.checkpoints), ["judge"]);
  await t.throwsAsync(scope.explain(OTTERS), { code: "MODEL_NOT_FOUND" });
});

test("every setting is stored, in the order of the released records", (t) => {
  const names = SETTINGS.map(([name]) => name);
  t.deepEqual(
    Object.keys(OPTIONS).filter((name) => OPTIONS[name].stages && !names.includes(name)),
    [],
  );
  for (const release of ["format-1", "format-1-words"]) {
    const [{ settings, options = {} }] = valuesIn(fixture(`released/${release}/run`), "records");
    for (const [stored, order] of [
      [settings, names],
      [options, STORED_OPTIONS.map(([name]) => name)],
    ])
      t.deepEqual(
        Object.keys(stored),
        order.filter((name) => name in stored),
      );
  }
});
