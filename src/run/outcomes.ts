import { mapInOrder } from "../analysis/in-order.js";
import type { Observers, Warning } from "../analysis/options.js";
import type { Scope } from "../analysis/scope.js";
import { SumscopeError } from "../errors.js";
import type { Entry, NamedInput } from "../input/documents.js";
import type { Costs, SummaryRecord } from "../record.js";

export type Task = Extract<Entry, { document: NamedInput }>;

/** What became of a document. It is plain data, so that a worker can send it. */
export type Result = { record: SummaryRecord; costs: Costs; warnings: Warning[] } | { problem: string };
export type Outcome = Result & { task: Task };

type Following = Pick<Observers, "signal" | "onProgress">;

/** A fault of the document is a result, since another attempt would end the same way. Any other is thrown. */
export async function resultOf(scope: Scope, document: NamedInput, following: Following): Promise<Result> {
  const warnings: Warning[] = [];
  let costs: Costs = {};
  try {
    const record = await scope.explain(document, {
      ...following,
      onWarning: (warning) => warnings.push(warning),
      onCosts: (_, found) => (costs = found),
    });
    return { record, costs, warnings };
  } catch (error) {
    if (error instanceof SumscopeError && error.code === "INVALID_DOCUMENT")
      return { problem: error.message };
    throw error;
  }
}

/** Analyses the tasks in this process, several at a time, and gives the outcomes in their order. */
export function explainHere(
  scope: Scope,
  tasks: AsyncIterable<Task>,
  { signal, onProgress }: Following,
): AsyncGenerator<Outcome> {
  const explain = async (task: Task, _: number, signal: AbortSignal): Promise<Outcome> => ({
    task,
    ...(await resultOf(scope, task.document, { signal, onProgress })),
  });
  return mapInOrder(tasks, scope.concurrency, explain, signal);
}
