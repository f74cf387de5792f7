import { PassThrough } from "node:stream";
import { setTimeout } from "node:timers/promises";
import pMap from "p-map";
import type { Observers, Warning } from "../analysis/options.js";
import type { Plan } from "../analysis/plan.js";
import { aborted, concernsOneDocument } from "../base/errors.js";
import type { DataSetRow, NamedInput } from "../input/documents.js";
import type { Provenance } from "../record/provenance.js";
import type { Costs, SummaryRecord } from "../record/record.js";
import { provenanceOf } from "../runtime/provenance.js";
import type { Runtime } from "../runtime/runtime.js";

export type DocumentTask = Extract<DataSetRow, { document: NamedInput }>;

/** What became of a document. It is plain data, so that a worker can send it. */
export type DocumentResult =
  { record: SummaryRecord; costs: Costs; madeBy: Provenance; warnings: Warning[] } | { problem: string };
export type DocumentOutcome = DocumentResult & { task: DocumentTask };

type Following = Pick<Observers, "signal" | "onProgress" | "onSummary">;

/** A fault of the document is a result, since another attempt would end the same way. Any other is thrown. */
export async function resultOf(
  runtime: Runtime,
  plan: Plan,
  document: NamedInput,
  following: Following,
): Promise<DocumentResult> {
  const warnings: Warning[] = [];
  let costs: Costs = {};
  const madeBy = provenanceOf(runtime);
  try {
    const record = await runtime.explain(document, plan, {
      interactive: false,
      ...following,
      onWarning: (warning) => warnings.push(warning),
      onCosts: (_, found) => (costs = found),
    });
    return { record, costs, madeBy: await madeBy, warnings };
  } catch (error) {
    if (concernsOneDocument(error) && error.code !== "OUT_OF_MEMORY") return { problem: error.message };
    throw error;
  }
}

/** A finished document waits for the one before it so long, or as long as it took itself, and then passes it. */
const ORDERING_WAIT_MS = 2000;
/** The outcomes that may wait for the disk. */
const BACKLOG = 512;

/** Analyses the tasks in this process. Each group has all that became ready while the one before was being stored. */
export async function* explainHere(
  runtime: Runtime,
  plan: Plan,
  tasks: AsyncIterable<DocumentTask>,
  following: Following,
): AsyncGenerator<DocumentOutcome[]> {
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, following.signal ?? []].flat());
  const ready = new PassThrough({ objectMode: true, highWaterMark: BACKLOG });
  let previous = Promise.resolve();

  async function explain(task: DocumentTask, before: Promise<void>): Promise<void> {
    const begun = performance.now();
    // A queue tries a document that does not fit on another worker. Here there is none.
    const result = await resultOf(runtime, plan, task.document, { ...following, signal }).catch(
      (error: unknown) => {
        if (concernsOneDocument(error)) return { problem: error.message };
        throw error;
      },
    );
    const longestWait = Math.max(ORDERING_WAIT_MS, performance.now() - begun);
    await Promise.race([before, setTimeout(longestWait, undefined, { ref: false })]);
    if (ready.writable) await new Promise((taken) => ready.write({ task, ...result }, taken));
  }

  const working = pMap(tasks, (task) => (previous = explain(task, previous)), {
    concurrency: runtime.concurrency,
    signal,
  });
  working.finally(() => ready.end()).catch(() => {}); // What is finished is given first, and then a failure is thrown.
  try {
    for await (const first of ready) {
      const group = [first as DocumentOutcome];
      while (ready.readableLength > 0) group.push(ready.read() as DocumentOutcome);
      yield group;
    }
    await working;
  } catch (error) {
    throw signal.aborted ? aborted(signal) : error;
  } finally {
    stop.abort();
  }
}
