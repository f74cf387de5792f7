import type { Checkpoint } from "../checkpoints/checkpoint.js";
import type { Arrays, Operation, Path, Row, Search, Tempering } from "./addon.js";
import type { Limits } from "./batches.js";
import type { Meter } from "./meter.js";
import type { Answer, Kind, Scheduler, Size } from "./scheduler.js";
import { Sizes } from "./sizes.js";

/** A model, and the decoder states that stand for its predictions: [tokens, width]. */
export interface Prediction {
  model: Model;
  states: Float32Array;
}

type Integration = Omit<Path, "nodesPerPass">;

/** Cuts an array into consecutive parts of these lengths. */
function cut(values: Float32Array, lengths: number[]): Float32Array[] {
  let end = 0;
  return lengths.map((length) => values.subarray(end, (end += length)));
}

/** A loaded model. Each method asks for one row's worth of work, and the scheduler makes the batches. */
export class Model {
  readonly #sizes: Sizes;

  constructor(
    readonly checkpoint: Checkpoint,
    /** Its place in the engine. */
    readonly index: number,
    private readonly scheduler: Scheduler,
    private readonly element: number,
  ) {
    this.#sizes = new Sizes(checkpoint.shape, element);
  }

  get weightBytes(): number {
    const sizes = this.checkpoint.tensors.map(({ shape }) => shape.reduce((size, extent) => size * extent));
    return this.element * sizes.reduce((sum, size) => sum + size);
  }

  /** The same model under another scheduler. */
  on(scheduler: Scheduler): Model {
    return new Model(this.checkpoint, this.index, scheduler, this.element);
  }

  /** A source as the encoder reads it, between `<s>` and `</s>`. */
  wrap(ids: readonly number[]): Int32Array {
    const { bos, eos } = this.checkpoint.tokenizer;
    const wrapped = new Int32Array(ids.length + 2);
    wrapped.set(ids, 1);
    wrapped[0] = bos;
    wrapped[ids.length + 1] = eos;
    return wrapped;
  }

  /** [positions, 2]. The meter is not charged, since several stages may share the answer. */
  score(row: Row, tempering: Tempering, meter: Meter): Promise<Answer<Float32Array>> {
    const kind: Kind<"score", Row, Float32Array> = {
      operation: "score",
      key: `score ${this.index} ${tempering.temperature}`,
      size: (row) => this.#passSize(row, row.positions.length),
      request: (rows) => ({ model: this.index, rows, tempering }),
      split: ({ values }, rows) =>
        cut(
          values,
          rows.map((row) => 2 * row.positions.length),
        ),
    };
    return this.scheduler.submit(kind, row, meter);
  }

  /** [positions, width] */
  states(row: Row, meter: Meter): Promise<Float32Array> {
    const { width } = this.checkpoint.shape;
    return this.#run(row, meter, {
      operation: "states",
      key: `states ${this.index}`,
      size: (row) => this.#passSize(row, 0),
      request: (rows) => ({ model: this.index, rows }),
      split: ({ values }, rows) =>
        cut(
          values,
          rows.map((row) => width * row.positions.length),
        ),
    });
  }

  /** For each position, the last layer's attention to each token of the source. */
  attention(row: Row, meter: Meter): Promise<Float32Array[]> {
    return this.#run(row, meter, {
      operation: "attention",
      key: `attention ${this.index}`,
      size: (row) => ({
        ...this.#passSize(row, 0),
        bytes: this.#sizes.attentionBytes(row.source.length, row.prefix.length),
      }),
      request: (rows) => ({ model: this.index, rows }),
      split({ values }, rows) {
        const longest = Math.max(...rows.map((row) => row.source.length));
        let start = -longest;
        return rows.map(({ source, positions }) =>
          Array.from(positions, () => values.subarray((start += longest), start + source.length)),
        );
      },
    });
  }

  /** A summary by beam search, and the states that predict its tokens when the decoder starts with `opening`. */
  generate(
    source: Int32Array,
    search: Search,
    opening: number[],
    meter: Meter,
  ): Promise<{ ids: number[]; states: Float32Array }> {
    const sizes = this.#sizes;
    const steps = expectedLength(search);
    return this.#run(source, meter, {
      operation: "generate",
      key: `generate ${this.index} ${JSON.stringify([search, opening])}`,
      size: ({ length }) => ({
        length,
        bytes: sizes.searchBytes(length, search),
        flop:
          sizes.sourceFlop(length) +
          (search.beams + 1) * sizes.prefixFlop(steps, length) +
          sizes.logitFlop(search.beams * steps),
        passes: 1,
      }),
      request: (sources) => ({ model: this.index, sources, search, opening: Int32Array.from(opening) }),
      split: ({ lengths, ids, states }) => {
        const stateParts = cut(
          states,
          Array.from(lengths, (length) => length * this.checkpoint.shape.width),
        );
        return cut(ids, [...lengths]).map((part, i) => ({ ids: [...part], states: stateParts[i] }));
      },
    });
  }

  /** Compares predictions of the same tokens with the first. */
  compare(
    predictions: Prediction[],
    tokens: number[],
    tempering: Tempering,
    top: number,
    meter: Meter,
  ): Promise<Arrays<"compare">> {
    const flop = predictions.reduce((sum, { model }) => sum + model.#sizes.logitFlop(tokens.length), 0);
    return this.#run(null, meter, {
      operation: "compare",
      size: () => ({ length: 0, bytes: this.#sizes.logitBytes(tokens.length), flop, passes: 0 }),
      request: () => ({
        predictions: predictions.map(({ model, states }) => ({ model: model.index, states })),
        tokens: Int32Array.from(tokens),
        tempering,
        top,
      }),
      split: (arrays) => [arrays],
    });
  }

  /** Integrates gradients along a path, with as many of its nodes in a pass as the limits allow. */
  integrate(path: Integration, meter: Meter): Promise<Arrays<"integrate">> {
    const sizes = this.#sizes;
    const { length } = path.row.source;
    const { prefix, positions } = path.row;
    const nodes = path.nodes.length;
    const pointBytes = sizes.pointBytes(length, prefix.length, path.embeddings);
    const nodesPerPass = ({ rows, memory }: Limits): number =>
      Math.ceil(nodes / Math.ceil(nodes / Math.max(1, Math.min(rows, Math.floor(memory / pointBytes)))));

    // A backward pass for each position costs what a forward pass up to it does; sharing those adds a third.
    const decoding = positions.reduce(
      (sum, at) => sum + (4 / 3) * sizes.prefixFlop(at + 1, length),
      sizes.prefixFlop(prefix.length, length) / 2,
    );
    const encodings =
      (path.embeddings ? nodes * (1 + positions.length) : Number(path.baseline.length === 0)) +
      (path.baseline.length > 0 ? 2 : 0);
    const flop =
      encodings * sizes.sourceFlop(length) + nodes * (decoding + 2 * sizes.logitFlop(positions.length));
    return this.#run(null, meter, {
      operation: "integrate",
      size: (_, limits) => ({
        length,
        bytes: nodesPerPass(limits) * pointBytes,
        flop,
        passes: nodes * (1 + positions.length),
      }),
      request: (_, limits) => ({ model: this.index, path: { ...path, nodesPerPass: nodesPerPass(limits) } }),
      split: (arrays) => [arrays],
    });
  }

  #passSize({ source: { length }, prefix }: Row, logits: number): Size {
    const sizes = this.#sizes;
    const flop = sizes.sourceFlop(length) + sizes.prefixFlop(prefix.length, length) + sizes.logitFlop(logits);
    return { length, bytes: sizes.passBytes(length, prefix.length), flop, passes: 1 };
  }

  async #run<O extends Operation, Input, Output>(
    input: Input,
    meter: Meter,
    kind: Kind<O, Input, Output>,
  ): Promise<Output> {
    const { output, cost } = await this.scheduler.submit(kind, input, meter);
    meter.charge(cost);
    return output;
  }
}

/** A guess at the steps of a search, for progress and estimates. Summaries end soon after they may. */
export function expectedLength({ minLength, maxLength }: Search): number {
  return Math.min(maxLength, Math.max(minLength + 10, 28));
}
