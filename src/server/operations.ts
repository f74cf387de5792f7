/** What the API asks of the models. Its routes and its OpenAPI document are both made from this table. */
import { z } from "zod";
import type { AnalysisOptions, Observers } from "../analysis/options.js";
import { whatIfSchema } from "../analysis/what-if.js";
import { gateFailureSchema } from "../check/gate.js";
import type { DocumentToCite } from "../record/document.js";
import { recordSchema } from "../record/record.js";
import { type ModelGroup, modelGroupsFor } from "../runtime/checkpoints.js";
import type { Scope } from "../runtime/scope.js";
import type { ParsedRequest, REQUESTS } from "./requests.js";

export interface ApiOperation<Result = unknown> {
  summary: string;
  request: keyof typeof REQUESTS;
  reply: z.ZodType;
  /** The models that the operation needs. Any that is missing is loaded first. */
  needs(options: AnalysisOptions): ModelGroup[];
  run(scope: Scope, question: ParsedRequest, observers: Observers): Promise<Result>;
}

const { sentences, unchecked } = recordSchema.shape.summary.shape;
const citedSummary = z.object({
  id: z.string(),
  fields: recordSchema.shape.fields,
  summary: z.string(),
  passed: z.boolean().describe("Whether the gate lets the summary through"),
  failures: z.array(gateFailureSchema),
  sentences: sentences.unwrap(),
  unchecked: unchecked.unwrap(),
});

export const OPERATIONS = {
  explain: {
    summary: "Each token's mode, and with a method its evidence: the record",
    request: "explain",
    reply: recordSchema,
    needs: ({ cite }) => modelGroupsFor({ cite }),
    run: (scope, { input, options }, observers) => scope.explain(input, { ...options, ...observers }),
  },
  cite: {
    summary: "For each claim of a summary: its verdict, its citations and the words to check",
    request: "cite",
    reply: citedSummary,
    needs: () => ["judge"],
    run: (scope, { input, options }, { signal, onProgress, onWarning }) =>
      scope.cite(input as DocumentToCite, { ...options, signal, onProgress, onWarning }),
  },
  "what-if": {
    summary: "Each summary word's log-probability before and after the source is changed",
    request: "what-if",
    reply: whatIfSchema,
    needs: () => ["summarizer"],
    run: (scope, { input, options }, observers) => scope.whatIf(input, { ...options, ...observers }),
  },
} satisfies Record<string, ApiOperation>;
