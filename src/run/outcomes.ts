import { mapInOrder } from "../analysis/in-order.js";
import type { Observers, Warning } from "../analysis/options.js";
import type { Scope } from "../analysis/scope.js";
import type { Stream } from "../engine/meter.js";
import { concernsOneDocument } from "../errors.js";
import type { Entry, NamedInput } from "../input/documents.js";
import type { Costs, SummaryRecord } from "../record.js";

export type Task = Extract<Entry, { document: NamedInput }>;

/** What became of a document. It is plain data, so that a worker can send it. */
export type Result = { record: SummaryRecord; costs: Costs; warnings: Warning[] } | { problem: string };
export type Outcome = Result & { task: Task };

type Following = Pick<Observers, "signal" | "onProgress">;

/** A fault of the document is a result, since another attempt would end the same way. Any other is thrown. */
export async function resultOf(
  scope: Scope,
  document: NamedInput,
  following: Following,
  stream: Stream,
): Promise<Result> {
  const warnings: Warning[] = [];
  let costs: Costs = {};
  try {
    const record = await scope.explainInStream(
      document,
      {
        ...following,
        onWarning: (warning) => warnings.push(warning),
        onCosts: (_, found) => (costs = found),
      },
      stream,
    );
    return { record, costs, warnings };
  } catch (error) {
    if (concernsOneDocument(error) && error.code !== "OUT_OF_MEMORY") return { problem: error.message };
    throw error;
  }
}

/** Records are in the input's order, but none waits long for a slow document before it. */
const OVERTAKING = { milliseconds: 2000, backlog: 1024 };

/** Analyses the tasks in this process, several at a time, and gives the outcomes in groups, as they become ready. */
export function explainHere(
  scope: Scope,
  tasks: AsyncIterable<Task>,
  { signal, onProgress }: Following,
): AsyncGenerator<Outcome[]> {
  const pacing = { width: scope.concurrency, overtaking: OVERTAKING, signal };
  return mapInOrder(tasks, pacing, async (task, _, signal, stream): Promise<Outcome> => {
    // A queue tries a document that does not fit on another worker. Here there is none.
    const result = await resultOf(scope, task.document, { signal, onProgress }, stream).catch(
      (error: unknown) => {
        if (concernsOneDocument(error)) return { problem: error.message };
        throw error;
      },
    );
    return { task, ...result };
  });
}
