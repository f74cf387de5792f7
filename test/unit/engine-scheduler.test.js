import { setImmediate, setTimeout } from "node:timers/promises";
import test from "ava";
import { nextBatch } from "../../dist/engine/batches.js";
import { Call } from "../../dist/engine/call.js";
import { cpuLimits } from "../../dist/engine/limits.js";
import { Meter } from "../../dist/engine/meter.js";
import { Scheduler } from "../../dist/engine/scheduler.js";
import { SumscopeError } from "../../dist/base/errors.js";

const ROOMY = { tokens: 1e9, flop: 1e9, memory: 1e9 };

for (const [title, sizes, limits, kind, expected, fill] of [
  ["by tokens", [5, 7, 6, 8], { tokens: 20 }, {}, [5, 7, 6], 1],
  ["by memory", [10, 4, 4, 4], { memory: 20 }, {}, [10, 4, 4], 1],
  ["a kind's own rows take the place of tokens", [50, 50, 50], { tokens: 20 }, { rows: 2 }, [50, 50], 1],
  [
    "the caller's rows take the place of both",
    [50, 50, 50, 50],
    { tokens: 20, rows: 3 },
    { rows: 2 },
    [50, 50, 50],
    1,
  ],
  ["but not of memory", [50, 50, 50], { memory: 120, rows: 3 }, {}, [50, 50], 1],
  ["a row above the limit goes alone", [50, 3, 3], { memory: 20 }, {}, [50], 1],
  ["by time", [5, 7, 6, 8], { flop: 20 }, { rows: 100 }, [5, 7, 6], 1],
  ["the caller's rows take the place of time", [50, 50, 50], { flop: 20, rows: 2 }, {}, [50, 50], 1],
  ["a search is not bounded by time", [50, 50, 50], { flop: 20 }, { rows: 2, gathers: true }, [50, 50], 1],
  [
    "nor are a few rows that share work",
    Array(20).fill(9),
    { flop: 20 },
    { leastRows: 16 },
    Array(16).fill(9),
    1,
  ],
  ["padded rows each count as the largest", [2, 9, 2], { memory: 20 }, { pads: true }, [2, 9], 1],
  ["with room to spare", [2, 3], { tokens: 20, memory: 10 }, {}, [2, 3], 0.5],
]) {
  test(`batches: ${title}`, (t) => {
    const queue = [
      { call: { flop: 1 }, rows: sizes.map((size) => ({ tokens: size, flop: size, bytes: size })) },
    ];
    const batch = nextBatch(queue, kind, { ...ROOMY, ...limits });
    t.deepEqual([batch.rows.map(({ tokens }) => tokens), batch.fill], [expected, fill]);
  });
}

/** A device that doubles numbers, one job after another, and has room for `room` of them. */
function doubler(limits = {}) {
  const device = { batches: [], room: Infinity, pause: setImmediate };
  let last = Promise.resolve();
  function submit(_, rows) {
    device.batches.push(rows);
    const result = (last = last
      .catch(() => {})
      .then(async () => {
        await device.pause();
        if (rows.length > device.room) throw new SumscopeError("OUT_OF_MEMORY", "full");
        return { values: rows.map((row) => 2 * row), seconds: 6, peakBytes: 0 };
      }));
    return { result, flop: () => 0 };
  }
  const scheduler = new Scheduler({ submit }, { ...cpuLimits(1), tokens: 100, memory: 100, ...limits });
  const plain = {
    key: "double",
    size: (row) => ({ tokens: 1, bytes: 1, flop: row, passes: 1 }),
    request: (rows) => rows,
    split: (all) => all,
  };
  device.sizes = () => device.batches.splice(0).map(({ length }) => length);
  /** Makes a call, and gives the function through which it asks. */
  device.call = (interactive, control = new AbortController()) => {
    const meter = new Meter("test", new Call(control.signal, interactive));
    return (rows, kind) => scheduler.submit({ ...plain, ...kind }, rows, meter);
  };
  /** A call that asks once, and ends. */
  device.once = async (interactive, ...request) => {
    const control = new AbortController();
    await device.call(interactive, control)(...request);
    control.abort();
  };
  return device;
}

const ones = (count) => Array(count).fill(1);
const SEARCH = { key: "search", rows: 4, gathers: true };

test("rows from several callers share a batch, and its time by their arithmetic", async (t) => {
  const device = doubler();
  const answers = await Promise.all([1, 2].map((row) => device.call()([row])));
  t.deepEqual(
    answers.flat().map(({ output, cost }) => [output, cost.seconds]),
    [
      [2, 2],
      [4, 4],
    ],
  );
  t.deepEqual(device.sizes(), [2]);
});

test("a small call waits for the batches on the device, and at no step for more of a large one", async (t) => {
  const device = doubler({ tokens: 10 });
  const large = device.call()(Array(100).fill(5));
  await setImmediate();
  const ask = device.call();
  for (const step of [1, 2, 3]) await ask([step]);
  await large;
  t.deepEqual(device.batches.slice(0, 6).map(String), [
    ...Array(2).fill("5,5,5,5,5,5,5,5,5,5"),
    "1",
    "2",
    "3",
    "5,5,5,5,5,5,5,5,5,5",
  ]);
});

test("in a data set, a search waits for a full batch while documents keep coming", async (t) => {
  const device = doubler();
  const searches = [];
  for (let i = 0; i < 6; i++) {
    searches.push(device.call(false)([1], SEARCH));
    await setImmediate();
    await setImmediate();
  }
  await Promise.all(searches); // the last two go when no more come
  t.deepEqual(device.sizes(), [4, 2]);
});

test("a search is not sent half full while this thread or the device is busy with the documents before", async (t) => {
  const device = doubler({ tokens: 1 });
  const searches = [];
  const arrive = (count) =>
    searches.push(...ones(count).map(() => device.call(false)([1], { ...SEARCH, rows: 40 })));
  arrive(60);
  await searches[0];
  await device.once(false, ones(30));
  for (const end = performance.now() + 80; performance.now() < end;);
  await setTimeout(5);
  arrive(20);
  await Promise.all(searches);
  t.deepEqual(device.sizes(), [40, ...ones(30), 40]);
});

test("an interactive call's search does not wait, and takes the waiting ones along", async (t) => {
  const device = doubler();
  const searches = [false, true].map((interactive) => device.call(interactive)([1], SEARCH));
  await setImmediate();
  t.deepEqual(device.sizes(), [2]);
  await Promise.all(searches);
});

test("an interactive call goes before documents of a data set that ask for less", async (t) => {
  const device = doubler({ tokens: 1 });
  await Promise.all([device.once(false, [2]), device.once(false, [3]), device.once(true, [9])]);
  t.deepEqual(device.batches.flat(), [9, 2, 3]);
});

for (const [large, small] of [
  [false, false],
  [false, true],
  [true, true],
  [true, false],
]) {
  const name = (interactive) => (interactive ? "interactive" : "bulk");
  test(`a large ${name(large)} call neither holds up a search, nor starves among small ${name(small)} ones`, async (t) => {
    const device = doubler({ tokens: 10 });
    let largeIsDone = false;
    const slow = device.once(large, ones(300)).then(() => (largeIsDone = true));
    await device.once(small, [1], SEARCH);
    t.false(largeIsDone);

    let passed = 0;
    async function keepBusy() {
      while (!largeIsDone && passed++ < 5000) await device.once(small, ones(10), { key: "other" });
    }
    await Promise.all([slow, ...Array.from({ length: 4 }, keepBusy)]);
    t.true(passed > 10 && passed < 5000, `${passed} went first`);
  });
}

test("a failed allocation halves the batch, and the limit recovers", async (t) => {
  const device = doubler();
  const rows = [1, 2, 3, 4, 5, 6, 7, 8];
  device.room = 2;
  t.deepEqual(
    (await device.call()(rows)).map(({ output }) => output),
    [2, 4, 6, 8, 10, 12, 14, 16],
  );
  t.deepEqual(device.sizes(), [8, 4, 4, 2, 2, 2, 2]);

  device.room = Infinity;
  await device.call()(ones(3000));
  const sizes = device.sizes();
  t.deepEqual([sizes[0], Math.max(...sizes)], [2, 100]);
});

test("a row that does not fit alone is an error with a remedy, and others go on", async (t) => {
  const device = doubler();
  device.room = 0;
  await t.throwsAsync(device.call()([1]), { code: "OUT_OF_MEMORY", message: /--max-source-tokens/ });
  Object.assign(device, { room: Infinity, pause: () => setTimeout(1) });
  await device.call()(ones(50));
  t.deepEqual(device.sizes(), [1, 50]);
});
