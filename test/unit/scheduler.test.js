import test from "ava";
import { SumscopeError } from "../../dist/errors.js";
import { planBatches } from "../../dist/engine/batches.js";
import { Meter } from "../../dist/engine/meter.js";
import { Scheduler } from "../../dist/engine/scheduler.js";

for (const [title, lengths, limits, expected] of [
  ["by rows", [5, 7, 6, 8, 9], { rows: 2, memory: 1e9 }, [[9, 8], [7, 6], [5]]],
  [
    "by memory, as if padded",
    [10, 4, 4, 4, 4],
    { rows: 9, memory: 20 },
    [
      [10, 4],
      [4, 4, 4],
    ],
  ],
  ["a row above the limit goes alone", [50, 3, 3], { rows: 9, memory: 20 }, [[50], [3, 3]]],
  [
    "short rows do not join long ones",
    [2, 1000, 30, 600],
    { rows: 9, memory: 1e9 },
    [
      [1000, 600],
      [30, 2],
    ],
  ],
  ["of nothing", [], { rows: 9, memory: 20 }, []],
]) {
  test(`batches: ${title}`, (t) => {
    const batches = planBatches(
      lengths.map((length) => ({ length, bytes: length })),
      limits,
    );
    t.deepEqual(
      batches.map((batch) => batch.map(({ length }) => length)),
      expected,
    );
  });
}

/** A device that doubles numbers, and has room for `room` of them. */
function doubler(room) {
  const batches = [];
  const submit = (_, rows) => {
    batches.push(rows.length);
    const outcome = { arrays: rows.map((row) => 2 * row), seconds: 6, peakBytes: 0 };
    return {
      result:
        rows.length > room
          ? Promise.reject(new SumscopeError("OUT_OF_MEMORY", "full"))
          : Promise.resolve(outcome),
    };
  };
  const kind = {
    key: "double",
    size: (row) => ({ length: 1, bytes: 1, flop: row, passes: 1 }),
    request: (rows) => rows,
    split: (all) => all,
  };
  const scheduler = new Scheduler({ submit }, { rows: 100, memory: 100 });
  return {
    batches,
    double: (row) => scheduler.submit(kind, row, new Meter("test", new AbortController().signal)),
  };
}

test("rows from several callers share a batch, and its time by their arithmetic", async (t) => {
  const { batches, double } = doubler(100);
  const answers = await Promise.all([1, 2].map(double));
  t.deepEqual(
    answers.map(({ output, cost }) => [output, cost.seconds]),
    [
      [2, 2],
      [4, 4],
    ],
  );
  t.deepEqual(batches, [2]);
});

test("a failed allocation halves the batch, for good", async (t) => {
  const { batches, double } = doubler(2);
  const rows = [1, 2, 3, 4, 5, 6, 7, 8];
  t.deepEqual(
    (await Promise.all(rows.map(double))).map(({ output }) => output),
    [2, 4, 6, 8, 10, 12, 14, 16],
  );
  t.deepEqual(batches.splice(0), [8, 4, 4, 2, 2, 2, 2]);
  await Promise.all(rows.map(double));
  t.deepEqual(batches, [2, 2, 2, 2]);
});

test("a row that does not fit alone is an error with a remedy", async (t) => {
  await t.throwsAsync(doubler(0).double(1), { code: "OUT_OF_MEMORY", message: /--max-source-tokens/ });
});
