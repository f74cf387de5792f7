/** A dry run: the real analysis and the real scheduler, over a stand-in for the device that only counts. */
import type { Arrays, Job, Operation, Outcome, Request, Row } from "../engine/addon.js";
import { measureRate, type Runner } from "../engine/engine.js";
import { expectedLength, type Model } from "../engine/model.js";
import { Scheduler } from "../engine/scheduler.js";
import { seededUniforms } from "../random.js";
import type { SummaryRecord } from "../record.js";
import type { Loaded, Roles } from "./models.js";

export interface WorkEstimate {
  documents: number;
  passes: number;
  gflop: number;
  seconds: number;
  /** The largest pass's working memory, and the models' weights, in bytes. */
  workingBytes: number;
  weightBytes: number;
  /** This device's measured rate at large matrix products, in GFLOP/s. */
  rate: number;
}

// What cannot be known without the model is taken from the paper's Table 2, and from docs/performance.md.
const CTX_SHARE = 0.7;
const SHARE_OF_RATE = 0.75;

export async function rehearse(
  { engine, scheduler, models }: Loaded,
  analyse: (models: Roles<Model>) => AsyncIterable<SummaryRecord>,
): Promise<WorkEstimate> {
  const all = [models.summarizer, models.lm, models.other].filter((model) => model !== undefined);
  const dry = new Scheduler(new Understudy(all), { ...scheduler.limits });
  const [summarizer, lm, other] = all.map((model) => model.on(dry));
  let documents = 0;
  for await (const record of analyse({ summarizer, lm, other })) documents += Number(record !== undefined);

  const { passes, gflop, plannedBytes } = dry.takeUsage();
  const rate = await measureRate(engine);
  const weightBytes = all.reduce((sum, model) => sum + model.weightBytes, 0);
  return {
    documents,
    passes,
    gflop,
    seconds: gflop / (rate * SHARE_OF_RATE),
    workingBytes: plannedBytes,
    weightBytes,
    rate,
  };
}

/** Answers every request at once, with numbers of the right shape that lead to a typical amount of work. */
class Understudy implements Runner {
  readonly #pool = Float32Array.from(seededUniforms(4099, "estimate"));
  #drawn = 0;

  constructor(private readonly models: Model[]) {}

  submit<O extends Operation>(operation: O, request: Request<O>): Job<Outcome<O>> {
    const answer = this.#answers[operation] as (request: Request<O>) => Arrays<O>;
    return {
      result: Promise.resolve({ arrays: answer(request), seconds: 0, peakBytes: 0 }),
      cancel() {},
      flop: () => 0,
    };
  }

  readonly #answers: { [O in Operation]?: (request: Request<O>) => Arrays<O> } = {
    score: ({ rows }) => ({ values: this.#draw(2 * queries(rows)).map((x) => Math.log(x ** 8 + 1e-9)) }),
    states: ({ model, rows }) => ({ values: new Float32Array(queries(rows) * this.#width(model)) }),
    attention: ({ rows }) => ({
      values: this.#draw(queries(rows) * Math.max(...rows.map((row) => row.source.length))),
    }),
    compare: ({ predictions, tokens, top }) => {
      const zeros = new Float32Array(predictions.length * tokens.length * top);
      const isCtx = this.#draw(tokens.length).map((x) => Number(x < CTX_SHARE));
      const distance = zeros.map((_, i) => 2 * isCtx[i % tokens.length]);
      return { distance, probability: zeros, logProbability: zeros, topIds: zeros, topProbabilities: zeros };
    },
    generate: ({ model, sources, search }) => {
      const length = Math.max(1, Math.min(expectedLength(search), search.maxLength - 4));
      return {
        lengths: new Float32Array(sources.length).fill(length),
        ids: new Float32Array(sources.length * length).fill(sources[0][1]),
        states: new Float32Array(sources.length * length * this.#width(model)),
      };
    },
    integrate: ({ path: { row } }) => ({
      scores: this.#draw(row.positions.length * row.source.length).map((x) => x * 1e-9),
      difference: new Float32Array(row.positions.length),
    }),
  };

  #draw(count: number): Float32Array {
    return new Float32Array(count).map(() => this.#pool[this.#drawn++ % this.#pool.length]);
  }

  #width(model: number): number {
    return this.models[model].checkpoint.shape.width;
  }
}

function queries(rows: Row[]): number {
  return rows.reduce((sum, row) => sum + row.positions.length, 0);
}
