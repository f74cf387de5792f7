/** The paper's Table 7: a method over the whole source, against the same method after sentence probing, or any others. */
import { z } from "zod";
import { ANALYSIS_RULES, type ExplainOptions, PROGRESS_RULES, resolveMethods } from "../analysis/options.js";
import type { Input } from "../analysis/prepare.js";
import { subjectFor } from "../analysis/steps/attribute.js";
import { read } from "../analysis/steps/read.js";
import { select } from "../analysis/steps/select.js";
import { methodNamed } from "../attribution/catalogue.js";
import type { Method } from "../attribution/method.js";
import { refuse, SumscopeError } from "../base/errors.js";
import { OCCLUSION_ROWS } from "../engine/limits.js";
import { type OptionRules, validateOptions } from "../options/validate.js";
import { callback, flag, oneOf, text } from "../options/values.js";
import type { SummaryRecord } from "../record/record.js";
import { modelGroupsFor } from "../runtime/checkpoints.js";
import { provenanceOf } from "../runtime/provenance.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Scope } from "../runtime/scope.js";
import { digestOf } from "../store/digest.js";
import { resplit } from "../text/source.js";
import { type Conditions, type Measurement, Measurements, type Protocol, PROTOCOLS } from "./measurements.js";
import { type MethodComparison, compareMethods } from "./method-comparison.js";
import { type Machine, warmUp } from "./stages.js";
import { extrapolateOcclusion, type MethodTrial, tryMethod } from "./trial.js";

type Following = Pick<ExplainOptions, "signal" | "onProgress" | "onWarning">;

export interface TwoStageOptions extends Following {
  /**
   * The methods to put side by side. One that has an `s+` form, by either name, stands for both forms. Any other, alone,
   * joins `occlusion` and `s+occlusion`, which are the default.
   */
  method?: string | (string | Method)[];
  /** Measure only one decision of each document, or only whole summaries. */
  only?: Protocol;
  /** Time one batch of plain occlusion and scale it to the whole source. That side then has no DispTok. */
  extrapolate?: boolean;
  /** A file that keeps each measurement. The same call again measures only what it lacks. */
  out?: string;
  /** Told the estimated time of the measurements, before they start. */
  onEstimate?: (seconds: number) => void;
}

export interface TwoStageResult {
  machine: Machine;
  documents: number;
  sourceTokens: number;
  perDecision?: MethodComparison;
  perSummary?: MethodComparison;
}

const TWO_STAGE_RULES: OptionRules<TwoStageOptions> = {
  method: z.union([text.given, ANALYSIS_RULES.methods], "a method's name, or a list of methods"),
  only: oneOf(PROTOCOLS).given,
  extrapolate: flag.given,
  out: text.given,
  ...PROGRESS_RULES,
  onWarning: callback,
  onEstimate: callback,
};

const SELECTIONS = { decision: { sample: 1 }, summary: {} };

/** At least two. It refuses what can be refused before a model loads. */
export function methodsToCompare({ method = "occlusion", extrapolate }: TwoStageOptions): Method[] {
  let methods = resolveMethods({ methods: [method].flat() });
  if (methods.length < 2) {
    const plain = methods[0]?.name.replace(/^s\+/, "");
    const names = methodNamed(`s+${plain}`)
      ? [plain, `s+${plain}`]
      : ["occlusion", "s+occlusion", ...methods];
    methods = resolveMethods({ methods: names });
  }
  if (extrapolate && !methods.some(({ name }) => name === "occlusion"))
    refuse("Only occlusion can be extrapolated.");
  return methods;
}

export async function benchTwoStage(
  scope: Scope,
  documents: Iterable<Input> | AsyncIterable<Input>,
  options: TwoStageOptions = {},
): Promise<TwoStageResult> {
  const {
    method,
    only,
    extrapolate = false,
    out,
    onEstimate,
    ...following
  } = validateOptions("benchTwoStage", options, TWO_STAGE_RULES);
  const bench = new Bench(scope.runtime, methodsToCompare({ method, extrapolate }), extrapolate, following);
  await scope.runtime.load(modelGroupsFor({ cite: scope.runtime.options.cite }), following);
  const protocols = only ? [only] : PROTOCOLS;
  await using measured = await Measurements.open(await bench.conditions(), out);
  const machine = await warmUp(scope);

  const keys: string[] = [];
  const wanting: { key: string; document: Input }[] = [];
  for await (const document of documents) {
    const key = `${keys.length}:${digestOf(document)}`;
    keys.push(key);
    if (protocols.some((protocol) => !measured.get(key, protocol))) wanting.push({ key, document });
  }
  const records = new Map<string, SummaryRecord>();
  const inputs = wanting.map(({ document }) => document);
  for await (const record of scope.explainAll(inputs, following))
    records.set(wanting[records.size].key, record);

  const jobs = protocols.map((protocol) => ({
    protocol,
    left: [...records].filter(([key]) => !measured.get(key, protocol)),
  }));
  if (onEstimate && records.size > 0) {
    let seconds = 0;
    for (const { protocol, left } of jobs) {
      const options = { ...SELECTIONS[protocol], methods: bench.asTimed(), signal: following.signal };
      seconds += (
        await scope.estimate(
          left.map(([, record]) => record),
          options,
        )
      ).seconds;
    }
    onEstimate(seconds);
  }
  for (const { protocol, left } of jobs)
    for (const [document, record] of left)
      await measured.add({ document, protocol, ...(await bench.measure(record, protocol)) });

  function comparison(protocol: Protocol): MethodComparison | undefined {
    if (!protocols.includes(protocol)) return undefined;
    const found = keys.map((key) => measured.get(key, protocol)!).filter(({ decisions }) => decisions > 0);
    if (found.length === 0)
      throw new SumscopeError("INVALID_INPUT", "These documents have no CTX decision to explain.");
    return compareMethods(
      bench.methods.map(({ name }) => name),
      found,
    );
  }
  return {
    machine,
    documents: keys.length,
    sourceTokens: keys.reduce((sum, key) => sum + measured.get(key, protocols[0])!.sourceTokens, 0),
    perDecision: comparison("decision"),
    perSummary: comparison("summary"),
  };
}

class Bench {
  /** The rows of a batch of occlusion. */
  readonly #rows: number;

  constructor(
    private readonly runtime: Runtime,
    readonly methods: Method[],
    private readonly extrapolate: boolean,
    private readonly following: Following,
  ) {
    this.#rows = runtime.options.batchSize ?? OCCLUSION_ROWS;
  }

  async conditions(): Promise<Conditions> {
    const { runtime, methods, extrapolate } = this;
    const { device, processor, dtype, threads, versions } = await provenanceOf(runtime);
    const { batchSize = null, memory = null } = runtime.options;
    const method = methods.map(({ name }) => name).join();
    return {
      settings: runtime.plan({ methods }).settings,
      timing: { method, extrapolate, device, processor, dtype, threads, batchSize, memory, ...versions },
    };
  }

  /** For a dry run: methods that do as much work as the trials will. */
  asTimed(): Method[] {
    const oneBatch: Method = {
      name: "one-batch",
      attribute: async (subject) => {
        await subject.occlude([...subject.source.tokens.keys()].slice(0, this.#rows - 1));
        return subject.decisions.map(() => subject.source.tokens.map(() => null));
      },
    };
    return this.methods.map((method) => (this.#extrapolates(method) ? oneBatch : method));
  }

  async measure(
    record: SummaryRecord,
    protocol: Protocol,
  ): Promise<Omit<Measurement, "document" | "protocol">> {
    const { runtime, methods } = this;
    const plan = runtime.plan({ ...SELECTIONS[protocol], methods });
    const restore = allowLongJobs(runtime);
    return runtime
      .call(plan, { ...this.following, onWarning: undefined, id: record.id }, async (context) => {
        const selected = select(context, { ...record, settings: plan.settings });
        const { frame } = await read(context, resplit(record.source), record.decisions.length);
        const trials: MethodTrial[] = [];
        for (const method of selected.length > 0 ? methods : []) {
          // Scorers of its own, so that no method finds another's passes done.
          const subject = subjectFor(
            context,
            context.scorersFor(frame, record.decisions),
            record,
            selected,
            method.name,
          );
          trials.push(
            await (this.#extrapolates(method)
              ? extrapolateOcclusion(runtime, subject, this.#rows)
              : tryMethod(runtime, method, subject)),
          );
        }
        return { sourceTokens: record.source.tokens.length, decisions: selected.length, trials };
      })
      .finally(restore);
  }

  #extrapolates({ name }: Method): boolean {
    return this.extrapolate && name === "occlusion";
  }
}

/** The paper's batches take far longer than a job otherwise may. The function puts the limit back. */
function allowLongJobs({ devices }: Runtime): () => void {
  const limits = devices.map(({ scheduler }) => scheduler.limits);
  const [{ flop }] = limits;
  for (const own of limits) own.flop = Infinity;
  return () => limits.forEach((own) => (own.flop = flop));
}
