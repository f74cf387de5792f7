/** The paper's Table 7: a method over the whole source, against the same method after sentence probing. */
import { onlyTokens } from "../ablation/partial.js";
import type { Input } from "../analysis/intake.js";
import type { ExplainOptions } from "../analysis/options.js";
import type { Runtime } from "../analysis/runtime.js";
import type { Scope } from "../analysis/scope.js";
import { subjectFor } from "../analysis/steps/attribute.js";
import { read } from "../analysis/steps/read.js";
import { select } from "../analysis/steps/select.js";
import { attributeWith } from "../attribution/attribute.js";
import { METHOD_NAMES, methodNamed } from "../attribution/catalogue.js";
import type { Method, Subject } from "../attribution/method.js";
import { tokenRanking } from "../attribution/scores.js";
import { refuse, SumscopeError } from "../base/errors.js";
import { OCCLUSION_ROWS } from "../engine/limits.js";
import { BUDGETS } from "../evaluation/budgets.js";
import { fillBudget } from "../evaluation/fill.js";
import type { SummaryRecord } from "../record/record.js";
import { resplit } from "../text/source.js";
import { type Machine, warmUp } from "./stages.js";

export interface TwoStageOptions extends Pick<ExplainOptions, "signal" | "onProgress" | "onWarning"> {
  /** An `s+` method, or the method that it wraps. Default `occlusion`. */
  method?: string;
  /** Measure only one decision of each document, or only whole summaries. */
  only?: "decision" | "summary";
  /** Time one batch of plain occlusion and scale it to the whole source. That side then has no DispTok. */
  extrapolate?: boolean;
  /** Told the estimated time of the measurements, before they start. */
  onEstimate?: (seconds: number) => void;
}

/** Summed over the documents, but for the peaks. */
export interface Timing {
  seconds: number;
  passes: number;
  peakBytes: number;
  largestBatch: number;
}

export interface Side extends Timing {
  method: string;
  extrapolated: boolean;
  /** Of an `s+` method: sentence probing, then the method on the sentences chosen. */
  stages?: { probing: Timing; attribution: Timing };
  /** The mean NLL at each budget. */
  dispTok: number[] | null;
}

export interface Contest {
  decisions: number;
  plain: Side;
  twoStage: Side;
  speedup: number;
  memoryRatio: number;
}

export interface TwoStageResult {
  machine: Machine;
  documents: number;
  sourceTokens: number;
  perDecision?: Contest;
  perSummary?: Contest;
}

/** The plain method and its `s+` form, by either name. */
export function contenders(name = "occlusion"): [Method, Method] {
  const plain = name.replace(/^s\+/, "");
  const choices = METHOD_NAMES.filter((known) => known.startsWith("s+"));
  if (!choices.includes(`s+${plain}`)) refuse(`"${name}" has no two-stage form. Use ${choices.join(", ")}.`);
  return [methodNamed(plain)!, methodNamed(`s+${plain}`)!];
}

export async function benchTwoStage(
  scope: Scope,
  documents: Iterable<Input> | AsyncIterable<Input>,
  { method, only, extrapolate = false, onEstimate, ...observers }: TwoStageOptions = {},
): Promise<TwoStageResult> {
  const [plain, twoStage] = contenders(method);
  if (extrapolate && plain.name !== "occlusion") refuse("Only occlusion can be extrapolated.");
  const { runtime } = scope;
  const machine = await warmUp(scope);
  const records: SummaryRecord[] = [];
  for await (const record of scope.explainAll(documents, observers)) records.push(record);

  const sides = [
    extrapolate ? firstBatchOfOcclusion(runtime.devices[0].scheduler.limits.rows ?? OCCLUSION_ROWS) : plain,
    twoStage,
  ];
  const protocols = {
    perDecision: only === "summary" ? undefined : { sample: 1 },
    perSummary: only === "decision" ? undefined : {},
  };
  let estimate = 0;
  for (const protocol of Object.values(protocols)) {
    for (const side of protocol ? sides : []) {
      estimate += (await scope.estimate(records, { ...protocol, methods: [side] })).seconds;
    }
  }
  onEstimate?.(estimate);

  async function contest(protocol?: ExplainOptions): Promise<Contest | undefined> {
    if (!protocol) return undefined;
    const plan = runtime.plan({ ...protocol, methods: sides });
    const trials = sides.map((side, i) => new Trial(runtime, side, extrapolate && i === 0));
    for (const record of records) {
      for (const trial of trials) {
        await runtime.call(plan, { ...observers, onWarning: undefined, id: record.id }, async (context) => {
          const selected = select(context, { ...record, settings: plan.settings });
          if (selected.length === 0) return;
          const { frame } = await read(context, resplit(record.source), record.decisions.length);
          const scorers = context.scorersFor(frame, record.decisions);
          await trial.time(subjectFor(context, scorers, record, selected, trial.method.name));
        });
      }
    }
    const { decisions } = trials[0];
    if (decisions === 0)
      throw new SumscopeError("INVALID_INPUT", "These documents have no CTX decision to explain.");
    const [slow, quick] = trials.map((trial) => trial.result());
    return {
      decisions,
      plain: slow,
      twoStage: quick,
      speedup: slow.seconds / quick.seconds,
      memoryRatio: slow.peakBytes / quick.peakBytes,
    };
  }

  // The paper's batches take far longer than a job otherwise may.
  const limits = runtime.devices.map(({ scheduler }) => scheduler.limits);
  const [{ flop }] = limits;
  try {
    for (const own of limits) own.flop = Infinity;
    return {
      machine,
      documents: records.length,
      sourceTokens: records.reduce((sum, { source }) => sum + source.tokens.length, 0),
      perDecision: await contest(protocols.perDecision),
      perSummary: await contest(protocols.perSummary),
    };
  } finally {
    for (const own of limits) own.flop = flop;
  }
}

/** Occlusion's work on the first tokens alone. All its rows are of one size, so its time scales by their number. */
function firstBatchOfOcclusion(rows: number): Method {
  return {
    name: "first-batch",
    async attribute(subject) {
      const { source, decisions } = subject;
      await subject.occlude([...source.tokens.keys()].slice(0, rows - 1)); // the whole source is a row too
      return decisions.map(() => source.tokens.map(() => null));
    },
  };
}

const sumOf = (timings: Timing[]): Timing => ({
  seconds: timings.reduce((sum, { seconds }) => sum + seconds, 0),
  passes: timings.reduce((sum, { passes }) => sum + passes, 0),
  peakBytes: Math.max(...timings.map(({ peakBytes }) => peakBytes)),
  largestBatch: Math.max(...timings.map(({ largestBatch }) => largestBatch)),
});

/** A method under the stopwatch. DispTok is taken after the watch stops. */
class Trial {
  decisions = 0;
  readonly #probing: Timing[] = [];
  readonly #attribution: Timing[] = [];
  readonly #nllSums = BUDGETS.dispTok.map(() => 0);
  #lapStart = 0;

  constructor(
    private readonly runtime: Runtime,
    readonly method: Method,
    private readonly extrapolated: boolean,
  ) {}

  async time(subject: Subject): Promise<void> {
    const probeSentences = (): Promise<number[][]> =>
      subject.probeSentences().finally(() => this.#probing.push(this.#lap()));
    this.#lap();
    const results = await attributeWith(this.method, { ...subject, probeSentences });
    const lap = this.#lap();
    const { source } = subject;
    const scale = this.extrapolated ? (source.tokens.length + 1) / lap.passes : 1;
    this.#attribution.push({ ...lap, seconds: lap.seconds * scale, passes: Math.round(lap.passes * scale) });
    this.decisions += results.length;
    if (this.extrapolated) return;

    const { gap } = this.runtime.checkpoints.summarizer;
    const shown = results.flatMap(({ tokens, sentences }, i) => {
      const ranking = tokenRanking(tokens, sentences, source.sentences);
      const alone = subject.about(source, [subject.decisions[i]]);
      return BUDGETS.dispTok.map(async (budget, at) => {
        const [logProbability] = await alone.objective(onlyTokens(source, fillBudget(ranking, budget), gap));
        this.#nllSums[at] -= logProbability;
      });
    });
    await Promise.all(shown);
  }

  result(): Side {
    const { extrapolated } = this;
    const twoStage = this.#probing.length > 0;
    return {
      method: extrapolated ? "occlusion" : this.method.name,
      extrapolated,
      ...sumOf([...this.#probing, ...this.#attribution]),
      ...(twoStage && { stages: { probing: sumOf(this.#probing), attribution: sumOf(this.#attribution) } }),
      dispTok: extrapolated ? null : this.#nllSums.map((sum) => sum / this.decisions),
    };
  }

  /** What has run since the last call. */
  #lap(): Timing {
    const { passes, peakBytes, largestBatch } = this.runtime.takeUsage();
    const seconds = (performance.now() - this.#lapStart) / 1000;
    this.#lapStart = performance.now();
    return { seconds, passes, peakBytes: Math.max(0, ...peakBytes.values()), largestBatch };
  }
}
