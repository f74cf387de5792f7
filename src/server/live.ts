/** How the live page's questions are answered. Sentence probing is slow, so it waits until something needs it. */
import { userOfProbing } from "../analysis/options.js";
import type { SummaryRecord } from "../record/record.js";
import { type ApiOperation, OPERATIONS } from "./operations.js";

export const LIVE_EXPLAIN: ApiOperation<SummaryRecord> = {
  ...OPERATIONS.explain,
  run(scope, { input, options }, observers) {
    const probing = userOfProbing({ ...scope.runtime.options, ...options }) !== undefined;
    return OPERATIONS.explain.run(scope, { input, options: { probing, ...options } }, observers);
  },
};
