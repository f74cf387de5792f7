import { seededUniforms } from "../../base/random.js";
import type { EditedRow, Job, Operation, JobResult, Requests } from "../../engine/addon.js";
import type { Runner } from "../../engine/engine.js";

/** The share of decisions that are CTX, from the paper's Table 2. */
const CTX_SHARE = 0.7;

/**
 * Answers every request at once. Its numbers lead to a typical amount of work, and have as many digits as real ones,
 * so that a record takes as much room.
 */
export class DryRunner implements Runner {
  readonly #pool = Float32Array.from(seededUniforms(4099, "estimate"));
  #drawn = 0;
  /** How many summaries the runner has made up. */
  searches = 0;

  /** The made-up summaries have these lengths, in turn. */
  constructor(private readonly lengths: number[]) {}

  submit<O extends Operation>(operation: O, request: Requests[O]): Job<JobResult> {
    const values = this.#answers[operation]!(request);
    return { result: Promise.resolve({ values, seconds: 0, peakBytes: 0 }), cancel() {}, flop: () => 0 };
  }

  readonly #answers: { [O in Operation]?: (request: Requests[O]) => Float32Array } = {
    score: ({ rows }) => this.#draw(sum(rows, scoredQueries), (x) => Math.log(x ** 8 + 1e-9)),
    predict: () => new Float32Array(),
    release: () => new Float32Array(),
    attention: ({ rows }) =>
      this.#draw(
        sum(rows, (row) => row.positions.length * row.source.length),
        (x) => x / 100,
      ),
    compare: ({ predictions, tokens, top }) =>
      Float32Array.from(
        Array.from(tokens).flatMap((token) => {
          const least = this.#draw(1)[0] < CTX_SHARE ? 1.5 : 0;
          return predictions.flatMap(() => {
            const [distance, probability, ...best] = this.#draw(2 + top, (x) => x / 2 + 1e-9);
            return [least + distance, probability, Math.log(probability), ...best.map(() => token), ...best];
          });
        }),
      ),
    generate: ({ sources, search }) => {
      const forced = search.given ?? (search.forcedFirst === undefined ? [] : [search.forcedFirst]);
      const values = new Float32Array(sources.length * search.maxLength).fill(-1);
      sources.forEach((source, i) => {
        const wanted = this.lengths[this.searches++ % this.lengths.length];
        const length = Math.max(
          1,
          Math.min(wanted - (search.given?.length ?? 0), search.maxLength - 2 - forced.length),
        );
        // The summary copies tokens from the middle of the source, which are not part of the frame.
        const [middle, stretch] = [source.length >> 1, Math.max(1, source.length >> 2)];
        const copied = Array.from({ length }, (_, at) => source[middle + (at % stretch)]);
        values.set([...forced, ...copied], i * search.maxLength);
      });
      return values;
    },
    integrateDirectly: ({ paths }) =>
      this.#draw(
        sum(paths, ({ row }) => row.positions.length) *
          Math.max(...paths.map(({ row }) => row.source.length)),
        (x) => (x - 0.5) / 100,
      ),
    // The scores are so small that every integral converges.
    integrate: ({ path: { row } }) =>
      this.#draw(row.positions.length * (row.source.length + 1), (x) => x * 1e-9),
  };

  #draw(count: number, shape = (x: number): number => x): Float32Array {
    return new Float32Array(count).map(() => shape(this.#pool[this.#drawn++ % this.#pool.length]));
  }
}

const sum = <T>(items: T[], measure: (item: T) => number): number =>
  items.reduce((sum, item) => sum + measure(item), 0);

const scoredQueries = ({ positions, edits }: EditedRow): number =>
  positions.length * (edits ? edits.length / 4 : 1);
