/** A dry run: the real analysis and the real scheduler, over a runner that only counts. */
import { parametersOf } from "../checkpoints/tensors.js";
import type { EditedRow, Job, Operation, Outcome, Requests } from "../engine/addon.js";
import { measureRate, type Runner } from "../engine/engine.js";
import { comparisonWidth, elementBytes, expectedLength, Model } from "../engine/model.js";
import { Scheduler } from "../engine/scheduler.js";
import { seededUniforms } from "../base/random.js";
import type { SummaryRecord } from "../record/record.js";
import { distinct, mapRoles } from "./checkpoints.js";
import type { Models } from "./device.js";
import type { Runtime } from "./runtime.js";

export interface WorkEstimate {
  documents: number;
  passes: number;
  gflop: number;
  seconds: number;
  /** The largest pass's working memory, and the models' weights, in bytes. */
  workingBytes: number;
  weightBytes: number;
  /** The measured rate at large matrix products, in GFLOP/s, of all the devices together. */
  rate: number;
}

// What cannot be known without the model is taken from the paper's Table 2, and from docs/performance.md.
const CTX_SHARE = 0.7;
const SHARE_OF_RATE = 0.75;

export async function dryRun(
  { checkpoints, devices, device: { dtype } }: Runtime,
  analyse: (models: Models) => AsyncIterable<SummaryRecord>,
): Promise<WorkEstimate> {
  const [real] = devices;
  const scheduler = new Scheduler(new DryRunner(), real.scheduler.limits);
  const dry = ({ shape, index }: Model): Model => new Model(shape, index, scheduler, dtype);
  const models = {
    ...(await mapRoles(real.models, dry)),
    judge: real.models.judge && dry(real.models.judge),
  };
  let documents = 0;
  for await (const record of analyse(models)) documents += Number(record !== undefined);

  const { passes, gflop, plannedBytes: workingBytes } = scheduler.takeUsage();
  const rates = await Promise.all(devices.map(({ engine }) => measureRate(engine)));
  const rate = rates.reduce((sum, rate) => sum + rate);
  const parameters = sum([...distinct(checkpoints), checkpoints.judge], (model) =>
    parametersOf(model?.tensors ?? []),
  );
  const weightBytes = parameters * elementBytes(dtype);
  return {
    documents,
    passes,
    gflop,
    seconds: gflop / (rate * SHARE_OF_RATE),
    workingBytes,
    weightBytes,
    rate,
  };
}

/** Answers every request at once, with numbers of the right shape that lead to a typical amount of work. */
class DryRunner implements Runner {
  readonly #pool = Float32Array.from(seededUniforms(4099, "estimate"));
  #drawn = 0;

  submit<O extends Operation>(operation: O, request: Requests[O]): Job<Outcome> {
    const values = this.#answers[operation]!(request);
    return { result: Promise.resolve({ values, seconds: 0, peakBytes: 0 }), cancel() {}, flop: () => 0 };
  }

  readonly #answers: { [O in Operation]?: (request: Requests[O]) => Float32Array } = {
    score: ({ rows }) => this.#draw(sum(rows, scoredQueries)).map((x) => Math.log(x ** 8 + 1e-9)),
    predict: () => new Float32Array(),
    attention: ({ rows }) => this.#draw(sum(rows, (row) => row.positions.length * row.source.length)),
    compare: ({ predictions, tokens, top }) => {
      const columns = comparisonWidth(top);
      const distances = this.#draw(tokens.length).map((x) => (x < CTX_SHARE ? 2 : 0));
      const perToken = predictions.length * columns;
      return new Float32Array(tokens.length * perToken).map((_, i) =>
        i % columns ? 0 : distances[Math.floor(i / perToken)],
      );
    },
    generate: ({ sources, search }) => {
      const forced = search.forcedFirst === undefined ? [] : [search.forcedFirst];
      const length = Math.max(1, Math.min(expectedLength(search), search.maxLength - 4));
      const values = new Float32Array(sources.length * search.maxLength).fill(-1);
      sources.forEach((source, i) => {
        values.set(
          [...forced, ...Array<number>(length).fill(source[source.length >> 1])],
          i * search.maxLength,
        );
      });
      return values;
    },
    integrateDirectly: ({ paths }) =>
      this.#draw(
        sum(paths, ({ row }) => row.positions.length) *
          Math.max(...paths.map(({ row }) => row.source.length)),
      ),
    integrate: ({ path: { row } }) =>
      this.#draw(row.positions.length * (row.source.length + 1)).map((x) => x * 1e-9),
  };

  #draw(count: number): Float32Array {
    return new Float32Array(count).map(() => this.#pool[this.#drawn++ % this.#pool.length]);
  }
}

const sum = <T>(items: T[], measure: (item: T) => number): number =>
  items.reduce((sum, item) => sum + measure(item), 0);

const scoredQueries = ({ positions, edits }: EditedRow): number =>
  positions.length * (edits ? edits.length / 4 : 1);
