import type { Quadrature, Row, Tempering } from "./addon.js";
import type { Meter } from "./meter.js";
import type { Integral, Model } from "./model.js";
import type { Answer } from "./scheduler.js";
import type { Integration } from "./sizes.js";

/** What a summarizer reads that is neither source nor summary. It is never masked or scored. */
export interface Frame {
  /** Before and after the source. */
  head: readonly number[];
  tail: readonly number[];
  /** Before the summary. */
  opening: readonly number[];
}

/** How likely is this token, in the place of this decision? */
export interface Query {
  decision: number;
  token: number;
}

/** One teacher-forced pass. Queries may join it until it is submitted. */
class Pass {
  open = true;
  readonly charged = new Set<Meter>();
  /** Each query's place in the answer. Most passes are asked once, and never need it. */
  #places?: Map<number, number>;

  constructor(
    readonly source: Int32Array,
    public queries: readonly Query[],
    /** Those of the passes submitted with it, and its own place among them. */
    readonly answers: Promise<Answer<Float32Array>[]>,
    readonly index: number,
  ) {}

  placeOf({ decision, token }: Query): number | undefined {
    this.#places ??= new Map(this.queries.map((query, place) => [keyOf(query.decision, query.token), place]));
    return this.#places.get(keyOf(decision, token));
  }

  /** Whether it answers these queries, if need be by taking them on. */
  takes(queries: readonly Query[]): boolean {
    const fresh = queries.filter((query) => this.placeOf(query) === undefined);
    if (fresh.length === 0) return true;
    if (!this.open) return false;
    fresh.forEach(({ decision, token }, i) =>
      this.#places!.set(keyOf(decision, token), this.queries.length + i),
    );
    this.queries = [...this.queries, ...fresh];
    return true;
  }
}

const keyOf = (decision: number, token: number): number => token * 2 ** 20 + decision;

export function framed({ head, tail }: Pick<Frame, "head" | "tail">, ids: readonly number[]): Int32Array {
  return new Int32Array(head.concat(ids, tail));
}

/**
 * Answers the question behind nearly every analysis: given this source, how likely are these tokens of the
 * summary? Questions about one source share a pass, and none is run twice.
 */
export class Scorer {
  readonly #passes = new Map<string, Pass[]>();
  readonly #integrals = new Map<string, Promise<Answer<Integral[]>>>();
  readonly #prefix: Int32Array;
  readonly #questions = new WeakMap<readonly Query[], Omit<Row, "source">>();
  /** The passes opened since the code that asks last yielded. */
  #fresh?: { meter: Meter; passes: Pass[]; answers: Promise<Answer<Float32Array>[]> };

  constructor(
    readonly model: Model,
    readonly frame: Frame,
    readonly summary: readonly number[],
    readonly tempering: Tempering,
  ) {
    this.#prefix = new Int32Array(frame.opening.concat(summary));
  }

  /** The queries for the summary's own tokens. */
  queries(decisions: readonly number[] = [...this.summary.keys()]): Query[] {
    return decisions.map((decision) => ({ decision, token: this.summary[decision] }));
  }

  /** The row that reads these ids in the source's place. */
  row(ids: readonly number[], queries: readonly Query[]): Row {
    return { source: framed(this.frame, ids), ...this.#question(queries) };
  }

  /**
   * A log-probability for each query. The meter is charged for the pass even if it has run before: a cost is what
   * a stage would take alone.
   */
  async ask(ids: readonly number[], queries: readonly Query[], meter: Meter): Promise<number[]> {
    const pass = this.#passFor(framed(this.frame, ids), queries, meter);
    const { output, cost } = (await pass.answers)[pass.index];
    if (!pass.charged.has(meter)) meter.charge(cost);
    pass.charged.add(meter);
    return queries.map((query, i) => output[pass.queries === queries ? i : pass.placeOf(query)!]);
  }

  /** The same for the whole source, then with the filler at each of these positions in turn. */
  occlude(
    ids: readonly number[],
    positions: readonly number[],
    filler: number,
    queries: readonly Query[],
    meter: Meter,
  ): Promise<Float32Array[]> {
    const { length } = this.frame.head;
    const masks = positions.map((at) => ({ from: length + at, to: length + at + 1, token: filler }));
    const edits = [{ from: 0, to: 0 }, ...masks];
    return this.model.occlude({ row: this.row(ids, queries), edits }, this.tempering, meter);
  }

  /** `Model.integrate`, once for all the methods that take this path. */
  async integrate(given: Integration, meter: Meter): Promise<Integral[]> {
    const path = { ...given, embeddings: given.embeddings || this.model.shape.kind === "decoder-only" };
    const key = JSON.stringify(path);
    if (!this.#integrals.has(key)) this.#integrals.set(key, this.model.integrate(path, meter));
    const { output, cost } = await this.#integrals.get(key)!;
    meter.charge(cost);
    return output;
  }

  /**
   * `Model.integrateDirectly`. A decoder-only model reads what follows the source as it reads the summary, so that
   * moves to the row's prefix.
   */
  integrateDirectly(row: Row, foils: Int32Array, rule: Quadrature, meter: Meter): Promise<Float32Array[]> {
    const { head, tail } = this.frame;
    const [first, end] = [head.length, row.source.length - tail.length];
    if (this.model.shape.kind === "decoder-only") {
      row = {
        source: row.source.subarray(0, end),
        prefix: Int32Array.from([...tail, ...row.prefix]),
        positions: row.positions.map((position) => position + tail.length),
        tokens: row.tokens,
      };
    }
    return this.model.integrateDirectly({ row, foils, first, end }, rule, meter);
  }

  /** A row stops at its last query: the decoder is causal, so what follows cannot matter. */
  #question(queries: readonly Query[]): Omit<Row, "source"> {
    let question = this.#questions.get(queries);
    if (!question) {
      const positions = queries.map(({ decision }) => this.frame.opening.length - 1 + decision);
      question = {
        prefix: this.#prefix.subarray(0, Math.max(...positions) + 1),
        positions: new Int32Array(positions),
        tokens: new Int32Array(queries.map(({ token }) => token)),
      };
      this.#questions.set(queries, question);
    }
    return question;
  }

  #passFor(source: Int32Array, queries: readonly Query[], meter: Meter): Pass {
    const key = Buffer.from(source.buffer).toString("latin1");
    const known = this.#passes.get(key) ?? [];
    const found = known.find((pass) => pass.takes(queries));
    if (found) return found;

    if (this.#fresh?.meter !== meter) {
      const passes: Pass[] = [];
      this.#fresh = { meter, passes, answers: Promise.resolve().then(() => this.#submit(passes, meter)) };
    }
    const { passes, answers } = this.#fresh;
    const pass = new Pass(source, queries, answers, passes.length);
    passes.push(pass);
    this.#passes.set(key, [...known, pass]);
    return pass;
  }

  #submit(passes: Pass[], meter: Meter): Promise<Answer<Float32Array>[]> {
    this.#fresh = undefined;
    for (const pass of passes) pass.open = false;
    const rows = passes.map(({ source, queries }) => ({ source, ...this.#question(queries) }));
    return this.model.score(rows, this.tempering, meter);
  }
}
