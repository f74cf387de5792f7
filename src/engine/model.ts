import type { Dtype } from "../record/record.js";
import type {
  Edit,
  EditedRow,
  Network,
  Operation,
  Path,
  Quadrature,
  Requests,
  Row,
  Search,
  Shape,
  Stack,
  Tempering,
} from "./addon.js";
import type { Kind, Size } from "./batches.js";
import type { Engine } from "./engine.js";
import { OCCLUSION_ROWS } from "./limits.js";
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
export interface Comparison {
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

function comparisonAt(values: Float32Array, at: number, count: number): Comparison {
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
  { architecture, shape, weights }: Network,
): Promise<number> {
  const sizes = new Sizes(shape, elementBytes(engine.device.dtype));
  const counted = (stack: Stack): Stack & { flop: number } => ({ ...stack, flop: sizes.layerFlop(stack) });
  const stacks = { encoder: shape.encoder && counted(shape.encoder), decoder: counted(shape.decoder) };
  const outputs = shape.labels ?? shape.vocabulary;
  const request = { architecture, shape: { ...shape, ...stacks, outputs }, weights } as Requests["load"];
  for (const { headWidth } of [shape.encoder ?? shape.decoder, shape.decoder])
    await engine.packAttention(headWidth);
  return (await engine.submit("load", request).result).values[0];
}

/** A loaded model. Each method asks for one document's worth of work, and the scheduler makes the batches. */
export class Model {
  readonly #sizes: Sizes;
  readonly #slots = new Slots();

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

  /** The same for edits of one row, in the paper's batches. */
  occlude(rows: Rows, tempering: Tempering, meter: Meter): Promise<Float32Array[]> {
    const kind = this.#scoring(tempering);
    return this.#run(variantsOf(rows), meter, { ...kind, key: `edited ${kind.key}`, rows: OCCLUSION_ROWS });
  }

  async predict(rows: Rows, meter: Meter): Promise<Prediction> {
    const variants = variantsOf(rows);
    const slots = this.#slots.take(total(variants, queriesOf), meter.call);
    let end = 0;
    const inputs = variants.map((variant) => ({
      variant,
      slots: slots.slice(end, (end += queriesOf(variant))),
    }));
    await this.#run(inputs, meter, {
      operation: "predict",
      key: `predict ${this.index}`,
      size: ({ variant }) => this.#passSize(variant, 0),
      request: (inputs) => ({
        model: this.index,
        rows: packed(inputs.map(({ variant }) => variant)),
        slots: joined(inputs.map(({ slots }) => slots)),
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
      size: (row) => ({
        ...this.#passSize({ row }, 0),
        bytes: this.#sizes.attentionBytes(row.source.length, row.prefix.length),
      }),
      request: (rows) => ({ model: this.index, rows }),
      split: (values, rows) => cut(values, rows, (row) => row.positions.length * row.source.length),
    });
    return rowsOf(weights, row.source.length);
  }

  /** All that a search writes, forced tokens and the end token too, and the predictions of those tokens. */
  async generate(
    source: Int32Array,
    search: Search,
    meter: Meter,
  ): Promise<{ ids: number[]; slots: number[] }> {
    const sizes = this.#sizes;
    const steps = expectedLength(search);
    const slots = this.#slots.take(search.maxLength, meter.call);
    const [written] = await this.#run([{ source, slots }], meter, {
      operation: "generate",
      key: `generate ${this.index} ${JSON.stringify(search)}`,
      rows: this.scheduler.limits.searches,
      gathers: true,
      pads: this.shape.kind === "decoder-only",
      size: ({ source: { length } }) => ({
        tokens: length,
        bytes: sizes.searchBytes(length, search),
        flop:
          sizes.sourceFlop(length) +
          search.beams * (sizes.prefixFlop(steps, length) + sizes.logitFlop(steps)),
        passes: 1,
      }),
      request: (inputs) => ({
        model: this.index,
        sources: inputs.map(({ source }) => source),
        search,
        slots: joined(inputs.map(({ slots }) => slots)),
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
  ): Promise<Comparison[][]> {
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
        rowsOf(values, path.row.source.length + 1).map((row) => ({
          scores: row.subarray(0, -1),
          difference: row.at(-1)!,
        })),
      ],
    };
    const [answer] = await this.scheduler.submit(kind, [integration], meter);
    return answer;
  }

  /** For each query, its direct gradients: a score for each token of the row's source. */
  async integrateDirectly(path: Path, rule: Quadrature, meter: Meter): Promise<Float32Array[]> {
    const sizes = this.#sizes;
    const [scores] = await this.#run([path], meter, {
      operation: "integrateDirectly",
      key: `direct ${this.index} ${rule.nodes.join()} ${rule.weights.join()}`,
      pads: true,
      size: (path, limits) => sizes.planDirectPath(path, rule, limits),
      request: (paths, limits) => {
        const rows = Math.floor((limits.rows ?? Infinity) / paths.length);
        const nodesPerPass = Math.min(
          rows,
          ...paths.map((path) => sizes.planDirectPath(path, rule, limits).nodesPerPass),
        );
        return {
          model: this.index,
          paths,
          rule: { ...rule, nodesPerPass },
          chunk: sizes.gradientChunk(limits),
        };
      },
      split: (values, paths) => {
        const longest = Math.max(...paths.map(({ row }) => row.source.length));
        return cut(values, paths, ({ row }) => row.positions.length * longest).map((own, i) =>
          rowsOf(own, longest).map((scores) => scores.subarray(0, paths[i].row.source.length)),
        );
      },
    });
    return scores;
  }

  #scoring(tempering: Tempering): Kind<"score", Variant, Float32Array> {
    return {
      operation: "score",
      key: `score ${this.index} ${tempering.temperature} ${tempering.vocabulary}`,
      sharesPrefixes: this.shape.kind === "decoder-only",
      size: (variant) => this.#passSize(variant, queriesOf(variant)),
      logitBytes: (variants, limits) => this.#sizes.chunkBytes(total(variants, queriesOf), 1, limits),
      request: (variants, limits) => ({
        model: this.index,
        rows: packed(variants),
        tempering,
        chunk: this.#sizes.logitChunk(limits),
      }),
      split: (values, variants) => cut(values, variants, queriesOf),
    };
  }

  #passSize({ row, edit }: Variant, logits: number): Size {
    const sizes = this.#sizes;
    const source = row.source.length + (edit ? edit.from - edit.to + Number(edit.token !== undefined) : 0);
    const prefix = edit?.query === undefined ? row.prefix.length : row.positions[edit.query] + 1;
    const flop =
      sizes.sourceFlop(source, edit?.from) + sizes.prefixFlop(prefix, source) + sizes.logitFlop(logits);
    return { tokens: source + prefix, bytes: sizes.passBytes(source, prefix), flop, passes: 1 };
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

function rowsOf(values: Float32Array, width: number): Float32Array[] {
  return Array.from({ length: values.length / width }, (_, row) =>
    values.subarray(row * width, (row + 1) * width),
  );
}
