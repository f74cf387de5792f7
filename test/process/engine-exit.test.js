// However a process or a worker thread ends, a running native job must not crash it or keep it alive.
import test from "ava";
import { node } from "../support/cli.js";
import { OTTERS, TINY } from "../support/tiny.js";

const OPEN = `
  const { open } = await import(${JSON.stringify(new URL("../../dist/index.js", import.meta.url))});
  const scope = await open(${JSON.stringify({ ...TINY, device: "cpu", threads: 2 })});`;
const ENDLESS_JOB = `
  const job = scope.runtime.devices[0].engine.submit("multiply", { size: 512, times: 1e9 });
  while (job.flop() === 0) await new Promise(setImmediate);`;
const script = (code) => node(["--input-type=module", "-e", code]);

test("process.exit during a job", async (t) => {
  t.like(await script(`${OPEN}${ENDLESS_JOB} process.exit(7);`), { status: 7, stderr: "" });
});

test("an uncaught exception during a job", async (t) => {
  const { status, stderr } = await script(`${OPEN}${ENDLESS_JOB} throw new Error("mine");`);
  t.is(status, 1);
  t.regex(stderr, /Error: mine/);
});

test("a scope that is never closed lets the process end, and prints nothing", async (t) => {
  t.deepEqual(await script(`${OPEN} await scope.explain(${JSON.stringify(OTTERS)});`), {
    status: 0,
    stdout: "",
    stderr: "",
  });
});

test("a worker thread that is terminated during a job leaves the main thread's scope working", async (t) => {
  const worker = `(async () => { ${OPEN}${ENDLESS_JOB} (await import("node:worker_threads")).parentPort.postMessage(0); })()`;
  const result = await script(`${OPEN}
    const worker = new (await import("node:worker_threads")).Worker(${JSON.stringify(worker)}, { eval: true, execArgv: [] });
    await (await import("node:events")).once(worker, "message");
    await worker.terminate();
    console.log((await scope.explain(${JSON.stringify(OTTERS)})).id);`);
  t.deepEqual(result, { status: 0, stdout: "otters\n", stderr: "" });
});

test("CommonJS can require the library", async (t) => {
  const { stdout } = await node(["-p", `typeof require("sumscope").open`]);
  t.is(stdout, "function\n");
});
