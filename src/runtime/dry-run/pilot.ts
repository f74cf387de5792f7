/** The few seconds of a dry run in which the summarizer really runs, to measure what counting arithmetic cannot tell. */
import { idsOf } from "../../ablation/partial.js";
import type { Plan } from "../../analysis/plan.js";
import { prepareDocument } from "../../analysis/prepare.js";
import type { Context } from "../../analysis/steps/context.js";
import { read } from "../../analysis/steps/read.js";
import { generate, searchOf } from "../../analysis/steps/summarize.js";
import { concernsOneDocument } from "../../base/errors.js";
import type { Search } from "../../engine/addon.js";
import { expectedLength } from "../../engine/model.js";
import { type Frame, framed } from "../../engine/scorer.js";
import { Sizes } from "../../engine/sizes.js";
import type { Cost, Source } from "../../record/record.js";
import type { Runtime } from "../runtime.js";
import type { SampledDocument } from "./sample.js";

export interface Pace {
  /** One device's GFLOP/s in teacher-forced passes. */
  rate: number;
  /** The time for each document that a search's step takes beyond its arithmetic, for reading weights and launching kernels. */
  stepSeconds: number;
  /** The length to assume for a summary if none is written. */
  usualLength: number;
  /** The arithmetic of one search. */
  searchGflop: number;
}

/** Real summaries are written for this many seconds. A search that was expected to end by then may take half as long again. */
const WRITING_SECONDS = 6;
const MOST_WRITTEN = 16;
/** The rows that are timed resemble those of sentence probing: about a sentence, and about a summary. */
const ROW = { source: 30, summary: 60 };
const PROBE_STEPS = 8;
/** The usual length of the summaries that the SmolLM2 models of docs/performance.md write. */
const CHAT_LENGTH = 150;

export class Pilot {
  /** The sampled documents that come with no summary. */
  readonly #unwritten: SampledDocument[];
  /** How many documents share one search. */
  readonly #batch: number;

  constructor(
    private readonly runtime: Runtime,
    private readonly plan: Plan,
    private readonly sample: SampledDocument[],
    /** The number of documents in the whole data set. */
    documents: number,
    private readonly signal?: AbortSignal,
  ) {
    const { rows, searches } = runtime.devices[0].scheduler.limits;
    this.#unwritten = sample.filter(({ document }) => document?.summary == null);
    this.#batch = Math.min(rows ?? searches, searches, documents);
  }

  /** Returns undefined if no document of the sample can be read. */
  async measurePace(): Promise<Pace | undefined> {
    for (const drawn of this.sample) {
      const pace = await this.#on(drawn, this.signal, async (context, source, frame) => {
        const ids = idsOf(source);
        const rate = await passRate(context, ids, frame);
        const search = searchOf(context);
        const { summarizer } = context.models;
        const usualLength =
          summarizer.shape.kind === "decoder-only"
            ? Math.min(search.maxLength, CHAT_LENGTH)
            : expectedLength(search);
        if (this.#unwritten.length === 0) return { rate, stepSeconds: 0, usualLength, searchGflop: 0 };

        const stepSeconds = await stepTime(
          context,
          framed(frame, ids.slice(0, 4)),
          search,
          this.#batch,
          rate,
        );
        const sizes = new Sizes(summarizer.shape, 4);
        const step = search.beams * (sizes.prefixFlop(1, ids.length) + sizes.logitFlop(1));
        const searchGflop = (sizes.sourceFlop(framed(frame, ids).length) + usualLength * step) / 1e9;
        return { rate, stepSeconds, usualLength, searchGflop };
      });
      if (pace) return pace;
    }
    return undefined;
  }

  /** Returns the lengths of as many real summaries as there is time to write. With a large model on a CPU, that is none. */
  async writeSummaries({ rate, stepSeconds, usualLength, searchGflop }: Pace): Promise<number[]> {
    const end = performance.now() + 1000 * WRITING_SECONDS;
    const deadline = AbortSignal.timeout(1500 * WRITING_SECONDS);
    const signal = AbortSignal.any([deadline, this.signal ?? []].flat());
    const waiting = this.#unwritten.slice(0, Math.max(MOST_WRITTEN, this.#batch));
    const lengths: number[] = [];
    let expected = 1000 * this.#batch * (searchGflop / rate + usualLength * stepSeconds);
    try {
      while (waiting.length > 0 && performance.now() + expected < end) {
        const start = performance.now();
        const summaries = await Promise.all(
          waiting.splice(0, this.#batch).map((drawn) => this.#on(drawn, signal, generate)),
        );
        lengths.push(...summaries.flatMap((summary) => summary?.tokens.length ?? []));
        expected = performance.now() - start;
      }
    } catch (error) {
      if (!deadline.aborted) throw error;
    }
    return lengths;
  }

  /** Returns undefined for a bad document, which is reported later, when the sample is counted. */
  async #on<Result>(
    { document, id }: SampledDocument,
    signal: AbortSignal | undefined,
    work: (context: Context, source: Source, frame: Frame) => Promise<Result>,
  ): Promise<Result | undefined> {
    const { runtime, plan } = this;
    try {
      const prepared = prepareDocument(document, id, plan.settings.verbatim);
      return await runtime.call(plan, { id: prepared.id, signal, interactive: false }, async (context) => {
        const { source, frame } = await read(context, prepared.source, plan.settings.maxLength - 1);
        return work(context, source, frame);
      });
    } catch (error) {
      if (concernsOneDocument(error)) return undefined;
      throw error;
    }
  }
}

/** Measures GFLOP/s on growing batches, until one takes long enough. The first batch also brings the weights into memory. */
async function passRate(context: Context, ids: number[], frame: Frame): Promise<number> {
  const stretch = (from: number, length: number): number[] =>
    Array.from({ length }, (_, at) => ids[(from + at) % ids.length]);
  const summary = stretch(0, Math.min(ROW.summary, context.settings.maxLength - 3) || 1).map((id) => ({
    id,
  }));
  for (let rows = 1; ; rows *= 4) {
    const { tempered } = context.scorersFor(frame, summary);
    const [queries, meter] = [tempered.queries(), context.meter("probing")];
    const length = Math.min(ROW.source, ids.length);
    await Promise.all(
      Array.from({ length: rows }, (_, from) => tempered.ask(stretch(from, length), queries, meter)),
    );
    const { seconds, gflop } = meter.cost;
    if ((rows > 1 && seconds > 0.4) || rows >= 256) return gflop / seconds;
  }
}

/** The first search is not timed, since it may make copies of the weights. */
async function stepTime(
  context: Context,
  source: Int32Array,
  search: Search,
  batch: number,
  rate: number,
): Promise<number> {
  async function write(steps: number): Promise<Cost> {
    const meter = context.meter("summary");
    const fixed = { ...search, minLength: steps + 1, maxLength: steps + 1 };
    await Promise.all(
      Array.from({ length: batch }, () => context.models.summarizer.generate(source, fixed, meter)),
    );
    return meter.cost;
  }
  const steps = Math.min(PROBE_STEPS, search.maxLength - 1);
  await write(2);
  const { seconds, gflop } = await write(steps);
  return Math.max(0, seconds - gflop / rate) / steps / batch;
}
