/** The models of one analysis: read, checked against each other, and loaded into one engine. */
import { type Checkpoint, lacksTokenizer, readCheckpoint, readTokenizer } from "../checkpoints/checkpoint.js";
import { openStore, type Store } from "../checkpoints/store.js";
import { Engine } from "../engine/engine.js";
import { Model } from "../engine/model.js";
import { Scheduler } from "../engine/scheduler.js";
import { SumscopeError } from "../errors.js";
import type { ModelIdentity } from "../record.js";
import type { Setup } from "../setup/cache.js";
import type { Tokenizer } from "../text/tokenizer.js";
import type { ModelOptions, Observers } from "./options.js";

export interface Roles<T> {
  summarizer: T;
  lm: T;
  other?: T;
}

/** `tokenizer` is the one given apart from the models, if any. */
export type Checkpoints = Roles<Checkpoint> & { tokenizer?: ModelIdentity };

export interface Loaded {
  engine: Engine;
  scheduler: Scheduler;
  models: Roles<Model>;
}

const DEFAULT_BATCH_ROWS = 100;
/** More makes a CPU no faster, only slower to cancel. */
const CPU_MEMORY = 2 ** 30;
/** The rest is for what the estimates miss, and for fragments. */
const GPU_MEMORY_SHARE = 0.6;

export function setupOf({ signal, onProgress }: Observers): Setup {
  return { signal, report: (stage, done, total) => onProgress?.({ stage, done, total }) };
}

export async function readSpareTokenizer(
  name: string | undefined,
  setup: Setup,
): Promise<{ spare?: Tokenizer; store?: Store }> {
  if (name === undefined) return {};
  const store = await openStore(name, setup);
  return { spare: (await readTokenizer(store)) ?? lacksTokenizer(name), store };
}

/** Fetches what is missing, and refuses models that cannot be compared. */
export async function readCheckpoints(
  names: ModelOptions & { model: string; lm: string },
  setup: Setup,
): Promise<Checkpoints> {
  const { spare, store } = await readSpareTokenizer(names.tokenizer, setup);
  const summarizer = await readCheckpoint(names.model, spare, setup);
  const lm = await readCheckpoint(names.lm, spare, setup);
  const other = names.other === undefined ? undefined : await readCheckpoint(names.other, spare, setup);

  for (const { identity, tokenizer } of other ? [lm, other] : [lm]) {
    if (tokenizer.equals(summarizer.tokenizer)) continue;
    const cause = `${identity.name} and ${names.model} have different tokenizers`;
    throw new SumscopeError("INVALID_MODEL", `${cause}, so their predictions cannot be compared.`);
  }
  if (maskOf(lm) === undefined) {
    const remedy = "Give --lm a pre-trained model, such as facebook/bart-base.";
    throw new SumscopeError("INVALID_MODEL", `${names.lm} has no <mask>, which LM∅ must fill. ${remedy}`);
  }
  return {
    summarizer,
    lm,
    other,
    tokenizer: store && { name: store.name, revision: await store.revision() },
  };
}

/** The id of `<mask>`, if the model has an embedding for it. The published summarizers have none. */
export function maskOf({ tokenizer: { mask }, shape }: Checkpoint): number | undefined {
  return mask !== undefined && mask < shape.vocabulary ? mask : undefined;
}

export async function loadModels(
  checkpoints: Checkpoints,
  options: ModelOptions,
  setup: Setup,
): Promise<Loaded> {
  const { device: name, dtype, threads } = options;
  const engine = await Engine.start({ name, dtype, threads }, setup);
  const scheduler = new Scheduler(engine, { rows: options.batchSize ?? DEFAULT_BATCH_ROWS, memory: 0 });

  async function load(checkpoint: Checkpoint): Promise<Model> {
    const { arrays } = await engine.submit("load", { shape: checkpoint.shape, tensors: checkpoint.tensors })
      .result;
    const fitting = engine.device.name === "cpu" ? CPU_MEMORY : arrays.freeBytes[0] * GPU_MEMORY_SHARE;
    scheduler.limits.memory = options.memory ?? fitting;
    return new Model(checkpoint, arrays.model[0], scheduler, engine.device.dtype.endsWith("16") ? 2 : 4);
  }

  try {
    const { summarizer, lm, other } = checkpoints;
    const models = {
      summarizer: await load(summarizer),
      lm: await load(lm),
      other: other && (await load(other)),
    };
    return { engine, scheduler, models };
  } catch (error) {
    await engine.close();
    throw error;
  }
}
