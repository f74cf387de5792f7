import type { Row, Tempering } from "./addon.js";
import type { Meter } from "./meter.js";
import type { Model } from "./model.js";
import type { Answer } from "./scheduler.js";

/** How likely is this token, in the place of this decision? */
export interface Query {
  decision: number;
  token: number;
}

/** Log-probabilities, one for each query. */
export interface Likelihoods {
  own: number[];
  tempered: number[];
}

/** One teacher-forced pass. Queries may join it until it is submitted. */
interface Pass {
  /** Each query's place in the answer. */
  places: Map<number, number>;
  queries: Query[];
  open: boolean;
  answer: Promise<Answer<Float32Array>>;
  charged: Set<Meter>;
}

const keyOf = ({ decision, token }: Query): number => token * 2 ** 20 + decision;

/**
 * Answers the question behind nearly every analysis: given this source, how likely are these tokens of the
 * summary? Questions about one source share a pass, and none is run twice.
 */
export class Scorer {
  readonly #passes = new Map<string, Pass[]>();
  readonly #prefix: Int32Array;

  constructor(
    readonly model: Model,
    /** What the decoder reads before the summary. */
    private readonly opening: readonly number[],
    readonly summary: readonly number[],
    readonly tempering: Tempering,
  ) {
    this.#prefix = Int32Array.from([...opening, ...summary]);
  }

  /** The queries for the summary's own tokens. */
  queries(decisions: readonly number[] = [...this.summary.keys()]): Query[] {
    return decisions.map((decision) => ({ decision, token: this.summary[decision] }));
  }

  /** A row stops at its last query: the decoder is causal, so what follows cannot matter. */
  row(source: Int32Array, queries: readonly Query[]): Row {
    const positions = new Int32Array(queries.map(({ decision }) => this.opening.length - 1 + decision));
    const prefix = this.#prefix.subarray(0, Math.max(...positions) + 1);
    return { source, prefix, positions, tokens: new Int32Array(queries.map(({ token }) => token)) };
  }

  /** The meter is charged for the pass even if it has run before: a cost is what a stage would take alone. */
  async ask(ids: readonly number[], queries: readonly Query[], meter: Meter): Promise<Likelihoods> {
    const pass = this.#passFor(this.model.wrap(ids), queries, meter);
    const { output, cost } = await pass.answer;
    if (!pass.charged.has(meter)) meter.charge(cost);
    pass.charged.add(meter);
    const places = queries.map((query) => 2 * pass.places.get(keyOf(query))!);
    return { own: places.map((at) => output[at]), tempered: places.map((at) => output[at + 1]) };
  }

  #passFor(source: Int32Array, queries: readonly Query[], meter: Meter): Pass {
    const key = Buffer.from(source.buffer).toString("latin1");
    const passes = this.#passes.get(key) ?? [];
    this.#passes.set(key, passes);
    let pass = passes.find(({ open, places }) => open || queries.every((query) => places.has(keyOf(query))));
    if (!pass) passes.push((pass = this.#openPass(source, meter)));
    for (const query of queries) {
      if (!pass.places.has(keyOf(query))) pass.places.set(keyOf(query), pass.queries.push(query) - 1);
    }
    return pass;
  }

  /** The pass is submitted as soon as the code that asked for it yields. */
  #openPass(source: Int32Array, meter: Meter): Pass {
    const answer = Promise.resolve().then(() => {
      pass.open = false;
      return this.model.score(this.row(source, pass.queries), this.tempering, meter);
    });
    const pass: Pass = { places: new Map(), queries: [], open: true, answer, charged: new Set() };
    return pass;
  }
}
