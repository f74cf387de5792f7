// The library's promise that every error is a SumscopeError.
import { join } from "node:path";
import test from "ava";
import * as library from "../../dist/index.js";
import { collect, openTiny } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";

const { SumscopeError, open, setup, diagnose, ...functions } = library;
const ODD = [undefined, null, 42, 7n, {}, [null], [{}], new Set([{}]), () => {}];
const DOCUMENT = { id: "a", text: "It rained all day.", summary: "It rained." };

/** What the call throws, at once or later. */
async function errorOf(call) {
  try {
    const result = await call();
    if (result?.[Symbol.asyncIterator]) await collect(result);
  } catch (error) {
    return error;
  }
}

test("no argument of the wrong kind gives a foreign error", async (t) => {
  const scope = await openTiny(t);
  const record = await scope.explain(DOCUMENT);
  const methods = ["explain", "explainAll", "estimate", "settings"].map((name) => [
    name,
    scope[name].bind(scope),
  ]);
  const calls = [...Object.entries(functions), ...methods].flatMap(([name, call]) => {
    const sound = [record, [record], join(scratch(t), "out.csv")];
    const firsts = name === "exportModel" ? ODD : [...ODD, ...sound]; // which would take a path for a hub's name
    return firsts.flatMap((first) =>
      [undefined, null, {}].map((second) => [name, () => call(first, second)]),
    );
  });
  // With no options, or none that they know, these would fetch the real models.
  for (const call of [open, setup, diagnose])
    calls.push([call.name, () => call(null)], [call.name, () => call({ beams: 7n })]);

  const errors = [];
  for (const [name, call] of calls) errors.push([name, await errorOf(call)]);
  const foreign = errors.filter(([, error]) => error && !(error instanceof SumscopeError));
  t.deepEqual(
    foreign.map(([name, { message }]) => `${name}: ${message}`),
    [],
  );
  t.true(errors.filter(([, error]) => error).length > 500);
});

test("the error names the function, the argument and its fault", async (t) => {
  t.like(await errorOf(() => library.gatherStats(null)), {
    code: "INVALID_OPTION",
    message: 'gatherStats() cannot use its argument "records" (expected an array or another iterable).',
  });
  t.regex(
    (await errorOf(() => library.review({}))).message,
    /^review\(\) cannot use its argument "record" \(format/,
  );
  t.regex((await errorOf(() => library.gatherStats([null]))).message, /"records" \(0: /);
});

test("what a caller's callback or iterator throws becomes the cause, and the scope goes on", async (t) => {
  const scope = await openTiny(t);
  const cause = new Error("Mine.");
  const fail = () => {
    throw cause;
  };
  for (const call of [
    () => scope.explain(DOCUMENT, { maxSourceTokens: 4, onWarning: fail }),
    () => scope.explain(DOCUMENT, { onCosts: fail }),
    () => scope.explainAll([{ text: "" }], { onError: fail }),
    () => scope.explainAll({ [Symbol.iterator]: fail }),
    () => library.gatherStats({ [Symbol.iterator]: fail }),
  ])
    t.like(await errorOf(call), { name: "SumscopeError", code: "CALL_FAILED", cause });
  t.is((await scope.explain(DOCUMENT)).id, "a");
});

test("a misspelt summary is refused, and any other field is ignored", async (t) => {
  const scope = await openTiny(t);
  const { text, summary } = DOCUMENT;
  for (const field of ["sumary", "Summary", "summery", "sumamry"])
    await t.throwsAsync(scope.explain({ text, [field]: summary }), {
      code: "INVALID_DOCUMENT",
      message: RegExp(field),
    });
  t.true(
    (await scope.explain({ text, title: "Rain", summary2: summary }, { maxLength: 5 })).summary.generated,
  );
});
