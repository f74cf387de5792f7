import { isDeepStrictEqual } from "node:util";
import type { Dtype } from "../record/record.js";
import type {
  DirectPath,
  Edit,
  EditedRow,
  Network,
  Operation,
  Quadrature,
  Requests,
  Row,
  Search,
  Shape,
  Stack,
  Tempering,
} from "./addon.js";
import type { Kind, Size } from "./batches.js";
import type { Call } from "./call.js";
import type { Engine } from "./engine.js";
import type { KeptSource } from "./kept-sources.js";
import { type Limits, OCCLUSION_ROWS } from "./limits.js";
import type { Meter } from "./meter.js";
import type { Answer, Scheduler } from "./scheduler.js";
import { type Integration, Sizes } from "./sizes.js";
import { Slots } from "./slots.js";

/** What a model predicts in the place of each of some tokens. The numbers stay on the device, in these slots. */
export interface Prediction {
  model: Model;
  slots: number[];
}

/** What one prediction makes of one token. */
export interface TokenComparison {
  /** The L1 distance of its distribution from the first prediction's. */
  distance: number;
  /** At the temperature, as are the top tokens'. */
  probability: number;
  /** The model's own. */
  logProbability: number;
  top: { id: number; probability: number }[];
}

/** How many numbers the addon gives for one. The distance comes first. */
export const comparisonWidth = (top: number): number => 3 + 2 * top;

function comparisonAt(values: Float32Array, at: number, count: number): TokenComparison {
  const top = [];
  for (let id = at + 3; id < at + 3 + count; id++)
    top.push({ id: values[id], probability: values[id + count] });
  return { distance: values[at], probability: values[at + 1], logProbability: values[at + 2], top };
}

/** One query's scores for the row's source, and the change in its objective along the path. */
export interface Integral {
  scores: Float32Array;
  difference: number;
}

/** A row, or with `edits`, a row for each. */
export interface Rows {
  row: Row;
  edits?: Edit[];
}

/** One row of a batch. */
interface Variant {
  row: Row;
  edit?: Edit;
}

export const elementBytes = (dtype: Dtype): number => (dtype.endsWith("16") ? 2 : 4);

/** Puts a model on an engine's device, and gives its number there. */
export async function loadNetwork(
  engine: Engine,
  { architecture, shape, weights, requireUnchanged }: Network,
): Promise<number> {
  const sizes = new Sizes(shape, elementBytes(engine.device.dtype));
  const counted = (stack: Stack): Stack & { flop: number } => ({ ...stack, flop: sizes.layerFlop(stack) });
  const stacks = { encoder: shape.encoder && counted(shape.encoder), decoder: counted(shape.decoder) };
  const outputs = shape.labels ?? shape.vocabulary;
  const request = { architecture, shape: { ...shape, ...stacks, outputs }, weights } as Requests["load"];
  for (const { headWidth } of [shape.encoder ?? shape.decoder, shape.decoder])
    await engine.packAttention(headWidth);
  return (await engine.submit("load", request).result.finally(requireUnchanged)).values[0];
}

/** In a batch of so many rows that share prefixes, about a tenth of the work is repeated. */
const ROWS_SHARING_PREFIXES = 16;
/** A BLAS reorders the weights for each product. That is 6% of the time for one question, and little for so many. */
const ROWS_SHARING_WEIGHTS = 4;

/** A loaded model. Each method asks for one document's worth of work, and the scheduler makes the batches. */
export class Model {
  readonly #sizes: Sizes;
  readonly #slots = new Slots();
  /** For a call whose source is on the device: its place there, and the tokens that were read. */
  readonly #kept = new WeakMap<Call, KeptSource & { read: Int32Array }>();

  constructor(
    readonly shape: Shape,
    /** Its number in the engine. */
    readonly index: number,
    private readonly scheduler: Scheduler,
    dtype: Dtype,
  ) {
    this.#sizes = new Sizes(shape, elementBytes(dtype), scheduler.limits.launchBound);
  }

  /** How many tokens it can read before a summary of this length. Without an encoder, the two share the positions. */
  roomForSource(summary: number): number {
    return this.shape.positions - (this.shape.kind === "decoder-only" ? summary : 0);
  }

  /** Each row's log-probabilities. The meter is not charged, since several stages may share an answer. */
  score(rows: Row[], tempering: Tempering, meter: Meter): Promise<Answer<Float32Array>[]> {
    const variants = rows.map((row) => ({ row }));
    return this.scheduler.submit(this.#scoring(tempering), variants, meter);
  }

  /** The same for one question to a judge. The questions of a data set go a few together, since nobody waits for one. */
  async ask(row: Row, tempering: Tempering, meter: Meter): Promise<Float32Array> {
    const scoring = this.#scoring(tempering);
    const kind = meter.call.interactive
      ? scoring
      : { leastRows: ROWS_SHARING_WEIGHTS, ...scoring, key: `bulk ${scoring.key}` };
    const [output] = await this.#run([{ row }], meter, kind);
    return output;
  }

  /** The same for edits of one row, in the paper's batches. */
  occlude(rows: Rows, tempering: Tempering, meter: Meter): Promise<Float32Array[]> {
    const kind = this.#scoring(tempering);
    return this.#run(variantsOf(rows), meter, { ...kind, key: `edited ${kind.key}`, rows: OCCLUSION_ROWS });
  }

  /** With `keepsSource`, the row's source stays on the device for the call's `integrateDirectly`, if there is room. */
  async predict(rows: Rows, meter: Meter, keepsSource = false): Promise<Prediction> {
    const { source, prefix } = rows.row;
    const kept = keepsSource ? await this.#reserve(source, prefix.length, meter) : undefined;
    const variants = variantsOf(rows);
    const slots = this.#slots.take(total(variants, queriesOf), meter.call);
    let end = 0;
    const inputs = variants.map((variant) => ({
      variant,
      kept,
      slots: slots.slice(end, (end += queriesOf(variant))),
    }));
    await this.#run(inputs, meter, {
      operation: "predict",
      key: `predict ${this.index} ${kept !== undefined}`,
      pads: kept && this.shape.kind === "decoder-only",
      size: ({ variant }, limits) => this.#passSize(variant, 0, limits, kept !== undefined),
      request: (inputs, limits) => ({
        model: this.index,
        rows: packed(inputs.map(({ variant }) => variant)),
        slots: joined(inputs.map(({ slots }) => slots)),
        piece: this.#pieceOf(inputs[0].variant, limits),
        keepAs: kept && numbersOf(inputs),
      }),
      split: () => [],
    });
    return { model: this, slots };
  }

  /** For each position, the last layer's attention to each token of the source. */
  async attention(row: Row, meter: Meter): Promise<Float32Array[]> {
    const [weights] = await this.#run([row], meter, {
      operation: "attention",
      key: `attention ${this.index}`,
      size: (row, limits) => ({
        ...this.#passSize({ row }, 0, limits),
        sourceBytes: 0,
        bytes: this.#sizes.attentionBytes(row.source.length, row.prefix.length),
      }),
      request: (rows) => ({ model: this.index, rows }),
      split: (values, rows) => cut(values, rows, (row) => row.positions.length * row.source.length),
    });
    return splitRows(weights, row.source.length);
  }

  /** All that a search writes, forced tokens and the end token too, and the predictions of those tokens. */
  async generate(
    source: Int32Array,
    search: Search,
    meter: Meter,
    keepsSource = false,
  ): Promise<{ ids: number[]; slots: number[] }> {
    const sizes = this.#sizes;
    // A prompt's last token is read by the first step, and is not kept.
    const read = this.shape.encoder ? source : source.subarray(0, -1);
    const kept = keepsSource ? await this.#reserve(read, search.beams * search.maxLength, meter) : undefined;
    const steps = expectedLength(search);
    const slots = this.#slots.take(search.maxLength, meter.call);
    const [written] = await this.#run([{ source, slots, kept }], meter, {
      operation: "generate",
      key: `generate ${this.index} ${JSON.stringify(search)}`,
      rows: this.scheduler.limits.searches,
      gathers: true,
      pads: this.shape.kind === "decoder-only",
      size: ({ source: { length } }, limits) => ({
        tokens: length,
        ...sizes.searchBytes(length, search, limits),
        flop:
          sizes.sourceFlop(length) +
          search.beams * (sizes.prefixFlop(steps, length) + sizes.logitFlop(steps)),
        passes: 1,
      }),
      request: (inputs, { memory }) => ({
        model: this.index,
        sources: inputs.map(({ source }) => source),
        search,
        slots: joined(inputs.map(({ slots }) => slots)),
        piece: sizes.pieceTokens(inputs[0].source.length, memory),
        keepAs: numbersOf(inputs),
      }),
      split: (values, inputs) => cut(values, inputs, () => search.maxLength),
    });
    const length = written.indexOf(-1);
    return { ids: Array.from(written.subarray(0, length)), slots: slots.slice(0, length) };
  }

  /** Compares predictions of the same tokens with the first: [tokens, predictions] */
  async compare(
    predictions: Prediction[],
    tokens: readonly number[],
    tempering: Tempering,
    top: number,
    meter: Meter,
  ): Promise<TokenComparison[][]> {
    const width = comparisonWidth(top);
    const models = predictions.map(({ model }) => model);
    const [values] = await this.#run([{ predictions, tokens }], meter, {
      operation: "compare",
      key: `compare ${models.map(({ index }) => index).join()} ${JSON.stringify(tempering)}`,
      size: ({ tokens: { length } }) => ({
        tokens: length * models.length,
        // Four times the states, to leave the logits their share of the memory.
        bytes: 4 * length * total(models, ({ shape }) => 4 * shape.width),
        flop: total(models, (model) => model.#sizes.logitFlop(length)),
        passes: 0,
      }),
      logitBytes: (inputs, limits) =>
        this.#sizes.chunkBytes(
          total(inputs, ({ tokens }) => tokens.length),
          models.length,
          limits,
        ),
      request: (inputs, limits) => ({
        predictions: models.map(({ index }, i) => ({
          model: index,
          slots: joined(inputs.map(({ predictions }) => predictions[i].slots)),
        })),
        tokens: joined(inputs.map(({ tokens }) => tokens)),
        tempering,
        top,
        chunk: this.#sizes.logitChunk(limits),
      }),
      split: (values, inputs) => cut(values, inputs, ({ tokens }) => tokens.length * models.length * width),
    });
    return tokens.map((_, token) =>
      models.map((_, model) => comparisonAt(values, (token * models.length + model) * width, top)),
    );
  }

  /** For each query, the gradients integrated along a path. As with `score`, the meter is not charged. */
  async integrate(integration: Integration, meter: Meter): Promise<Answer<Integral[]>> {
    const { path, rule, embeddings } = integration;
    const kind: Kind<"integrate", Integration, Integral[]> = {
      operation: "integrate",
      size: (_, limits) => this.#sizes.planPath(integration, limits),
      request: (_, limits) => {
        const { nodesPerPass, queriesPerPass } = this.#sizes.planPath(integration, limits);
        const chunk = this.#sizes.gradientChunk(limits);
        return {
          model: this.index,
          path,
          rule: { ...rule, nodesPerPass },
          embeddings,
          queriesPerPass,
          chunk,
        };
      },
      split: (values) => [
        splitRows(values, path.row.source.length + 1).map((row) => ({
          scores: row.subarray(0, -1),
          difference: row.at(-1)!,
        })),
      ],
    };
    const [answer] = await this.scheduler.submit(kind, [integration], meter);
    return answer;
  }

  /** For each query, its direct gradients: a score for each token of the row's source. */
  async integrateDirectly(path: DirectPath, rule: Quadrature, meter: Meter): Promise<Float32Array[]> {
    const sizes = this.#sizes;
    const kept = this.#takeKept(path.row.source, meter.call);
    const kind: Kind<"integrateDirectly", { path: DirectPath; kept?: KeptSource }, Float32Array[]> = {
      operation: "integrateDirectly",
      key: `direct ${this.index} ${kept !== undefined} ${rule.nodes.join()} ${rule.weights.join()}`,
      pads: true,
      size: ({ path }, limits) => sizes.planDirectPath(path, rule, kept !== undefined, limits),
      request: (inputs, limits) => {
        const plans = inputs.map(({ path }) => sizes.planDirectPath(path, rule, kept !== undefined, limits));
        const rows = Math.floor((limits.rows ?? Infinity) / inputs.length);
        const longest = plans.reduce((most, plan) => (plan.sourceBytes! > most.sourceBytes! ? plan : most));
        return {
          model: this.index,
          paths: inputs.map(({ path }) => path),
          kept: kept ? numbersOf(inputs) : new Int32Array(),
          rule: { ...rule, nodesPerPass: Math.min(rows, ...plans.map(({ nodesPerPass }) => nodesPerPass)) },
          piece: longest.piece,
          block: longest.block,
          chunk: sizes.gradientChunk(limits),
        };
      },
      split: (values, inputs) => {
        const rows = inputs.map(({ path }) => path.row);
        const longest = Math.max(...rows.map(({ source }) => source.length));
        return cut(values, rows, ({ positions }) => positions.length * longest).map((own, i) =>
          splitRows(own, longest).map((scores) => scores.subarray(0, rows[i].source.length)),
        );
      },
    };
    const [{ output, cost }] = await this.scheduler.submit(kind, [{ path, kept }], meter);
    kept?.release();
    meter.charge(cost);
    if (kept) {
      // A stage's cost is what it would take alone, so the reading counts too, at this job's rate.
      const gflop = sizes.keptFlop(path.row.source.length) / 1e9;
      meter.charge({ gflop, passes: 1, seconds: (cost.seconds * gflop) / cost.gflop });
    }
    return output;
  }

  /** Finds room on the device for the tokens that a job is about to read. A call keeps one source at most. */
  async #reserve(read: Int32Array, spare: number, { call }: Meter): Promise<KeptSource | undefined> {
    if (this.#kept.has(call)) return undefined;
    const bytes = this.#sizes.keptBytes(read.length, spare);
    const kept = await this.scheduler.keptSources.reserve(bytes, read.length, call);
    if (kept) this.#kept.set(call, { ...kept, read });
    return kept;
  }

  /** The call's kept source, if it is this one. In a decoder-only model, any start of the kept tokens will do. */
  #takeKept(source: Int32Array, call: Call): KeptSource | undefined {
    const kept = this.#kept.get(call);
    if (!kept) return undefined;
    this.#kept.delete(call);
    const usable = this.shape.encoder ? kept.read : kept.read.subarray(0, source.length);
    if (isDeepStrictEqual(usable, source)) return kept;
    kept.release();
    return undefined;
  }

  #scoring(tempering: Tempering): Kind<"score", Variant, Float32Array> {
    return {
      operation: "score",
      key: `score ${this.index} ${tempering.temperature} ${tempering.vocabulary}`,
      ...(this.shape.kind === "decoder-only" && { leastRows: ROWS_SHARING_PREFIXES }),
      size: (variant, limits) => this.#passSize(variant, queriesOf(variant), limits),
      logitBytes: (variants, limits) => this.#sizes.chunkBytes(total(variants, queriesOf), 1, limits),
      request: (variants, limits) => ({
        model: this.index,
        rows: packed(variants),
        tempering,
        piece: this.#pieceOf(variants[0], limits),
        chunk: this.#sizes.logitChunk(limits),
      }),
      split: (values, variants) => cut(values, variants, queriesOf),
    };
  }

  #passSize(variant: Variant, logits: number, limits: Limits, keepsSource = false): Size {
    const sizes = this.#sizes;
    const { source, prefix } = lengthsOf(variant);
    const memory = sizes.rowBytes(source, prefix, limits, keepsSource);
    // A row that is read in pieces runs alone, so it shares no start with another.
    const shared = memory.sourceBytes ? 0 : variant.edit?.from;
    const flop = sizes.passFlop(source, prefix, shared) + sizes.logitFlop(logits);
    return { tokens: source + prefix, bytes: memory.bytes, sourceBytes: memory.sourceBytes, flop, passes: 1 };
  }

  #pieceOf(variant: Variant, { memory }: Limits): number {
    const { source, prefix } = lengthsOf(variant);
    return this.#sizes.pieceTokens(source + prefix, memory);
  }

  async #run<O extends Operation, Input, Output>(
    inputs: Input[],
    meter: Meter,
    kind: Kind<O, Input, Output>,
  ): Promise<Output[]> {
    const answers = await this.scheduler.submit(kind, inputs, meter);
    for (const { cost } of answers) meter.charge(cost);
    return answers.map(({ output }) => output);
  }
}

/** A guess at the steps of a search, for progress and estimates. Summaries end soon after they may. */
export function expectedLength({ minLength, maxLength }: Search): number {
  return Math.min(maxLength, Math.max(minLength + 10, 28));
}

function variantsOf({ row, edits }: Rows): Variant[] {
  return edits ? edits.map((edit) => ({ row, edit })) : [{ row }];
}

function lengthsOf({ row, edit }: Variant): { source: number; prefix: number } {
  return {
    source: row.source.length + (edit ? edit.from - edit.to + Number(edit.token !== undefined) : 0),
    prefix: edit?.query === undefined ? row.prefix.length : row.positions[edit.query] + 1,
  };
}

function numbersOf(inputs: { kept?: KeptSource }[]): Int32Array {
  return Int32Array.from(inputs, ({ kept }) => kept?.number ?? -1);
}

function queriesOf({ row, edit }: Variant): number {
  return edit?.query === undefined ? row.positions.length : 1;
}

/** Neighbouring edits of one row cross to the addon as that row and a list. */
function packed(variants: Variant[]): EditedRow[] {
  const groups: { row: Row; numbers?: number[] }[] = [];
  for (const { row, edit } of variants) {
    const last = groups.at(-1);
    if (!edit || last?.row !== row || !last.numbers) groups.push({ row, numbers: edit && [] });
    if (edit) groups.at(-1)!.numbers!.push(edit.from, edit.to, edit.token ?? -1, edit.query ?? -1);
  }
  return groups.map(({ row, numbers }) => (numbers ? { ...row, edits: new Int32Array(numbers) } : row));
}

function total<T>(items: T[], measure: (item: T) => number): number {
  return items.reduce((sum, item) => sum + measure(item), 0);
}

function joined(lists: (readonly number[])[]): Int32Array {
  const all = new Int32Array(total(lists, ({ length }) => length));
  let end = 0;
  for (const list of lists) for (const number of list) all[end++] = number;
  return all;
}

/** Cuts an array into consecutive parts, one for each owner. */
function cut<T>(values: Float32Array, owners: T[], lengthOf: (owner: T) => number): Float32Array[] {
  let end = 0;
  return owners.map((owner) => values.subarray(end, (end += lengthOf(owner))));
}

function splitRows(values: Float32Array, width: number): Float32Array[] {
  return Array.from({ length: values.length / width }, (_, row) =>
    values.subarray(row * width, (row + 1) * width),
  );
}
