/** How the live page's questions are answered. Sentence probing is slow, so it waits until something needs it. */
import type { AnalysisOptions } from "../analysis/options.js";
import { methodNamed } from "../attribution/catalogue.js";
import type { SummaryRecord } from "../record/record.js";
import { type Operation, OPERATIONS } from "./operations.js";

export const LIVE_EXPLAIN: Operation<SummaryRecord> = {
  ...OPERATIONS.explain,
  run(scope, { input, options }, observers) {
    const probing = needsProbing({ ...scope.runtime.options, ...options });
    return OPERATIONS.explain.run(scope, { input, options: { probing, ...options } }, observers);
  },
};

function needsProbing({ fusion = false, methods = [] }: AnalysisOptions): boolean {
  const resolved = methods.map((method) => (typeof method === "string" ? methodNamed(method) : method));
  return fusion || resolved.some((method) => method?.reads?.includes("topSentences"));
}
