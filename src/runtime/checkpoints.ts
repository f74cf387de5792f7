/** Reads the checkpoints that a runtime needs, and checks them against each other and against the machine. */
import type { ModelOptions, Observers, OpenOptions } from "../analysis/options.js";
import type { Copied } from "../analysis/plan.js";
import { type Checkpoints, distinct, type Roles } from "../analysis/roles.js";
import { refuse, SumscopeError } from "../base/errors.js";
import { memoize } from "../base/memoize.js";
import {
  type Checkpoint,
  type CheckpointMetadata,
  openFallbackTokenizer,
  readCompanion,
  readMetadata,
} from "../checkpoints/checkpoint.js";
import { referenceTo } from "../checkpoints/hub.js";
import { readJudge } from "../checkpoints/judge.js";
import { parametersOf } from "../checkpoints/tensors.js";
import { elementBytes } from "../engine/model.js";
import { OPTIONS } from "../options/table.js";
import type { ModelIdentity } from "../record/record.js";
import { allowedMemory } from "../setup/allowance.js";
import type { Setup } from "../setup/cache.js";
import { gpuMemory } from "../setup/gpu.js";

/** Models that are loaded together. The companions are the language model and `other`, and bring the summarizer. */
export type ModelGroup = "summarizer" | "companions" | "judge";

/** Returns the groups that `explain` needs under these options, or with `citeOnly` the group that `cite` needs. */
export function modelGroupsFor({ cite, citeOnly }: OpenOptions, copied: Copied = {}): ModelGroup[] {
  if (citeOnly) return ["judge"];
  return cite && !copied.citations ? ["companions", "judge"] : ["companions"];
}

export function setupOf({ signal, onProgress }: Observers): Setup {
  return { signal, report: (stage, done, total) => onProgress?.({ stage, done, total }) };
}

/** In a family that has no default language model, the summarizer is its own language model. */
export function languageModelOf(summarizer: CheckpointMetadata, { lm }: ModelOptions = {}): string {
  return lm ?? summarizer.defaults.lm ?? summarizer.name;
}

/** Fetches each group's files once. Whatever can be refused is refused before the group's weights are fetched. */
export class CheckpointReader {
  constructor(
    private readonly options: ModelOptions,
    /** A hub model that has the name of one of these is held at its commit. */
    private readonly pins: ModelIdentity[] = [],
  ) {}

  readonly #fallback = memoize((setup: Setup) => {
    const { tokenizer } = this.options;
    return openFallbackTokenizer(tokenizer && this.#pinned(tokenizer), setup);
  });

  readonly #metadata = memoize(async (setup: Setup) =>
    readMetadata(this.#summarizerName(), await this.#fallback(setup), setup, this.options.base),
  );

  readonly summarizer = memoize(
    async (setup: Setup): Promise<Pick<Checkpoints, "summarizer" | "tokenizer">> => {
      const [metadata, fallback] = [await this.#metadata(setup), await this.#fallback(setup)];
      await requireLoadable([metadata], this.options);
      const summarizer = await metadata.withWeights();
      if (!fallback) return { summarizer };
      const { store, amendments } = fallback;
      return { summarizer, tokenizer: { name: store.name, revision: await store.revision(amendments) } };
    },
  );

  readonly companions = memoize(async (setup: Setup): Promise<{ lm: Checkpoint; other?: Checkpoint }> => {
    const [summarizer, fallback] = [await this.#metadata(setup), await this.#fallback(setup)];
    const companion = async (name: string): Promise<CheckpointMetadata> =>
      name === this.#summarizerName() ? summarizer : readCompanion(name, summarizer, fallback, setup);
    const lmName = this.#pinned(languageModelOf(summarizer, this.options));
    const otherName = this.options.other && this.#pinned(this.options.other);
    const lm = await companion(lmName);
    const other = otherName === lmName ? lm : otherName ? await companion(otherName) : undefined;
    requireComparable({ summarizer, lm, other });
    await requireLoadable(distinct({ summarizer, lm, other }), this.options);

    // A model with two roles is read once, so that it is loaded once.
    const read = new Map([[summarizer, (await this.summarizer(setup)).summarizer]]);
    async function withWeights(metadata: CheckpointMetadata): Promise<Checkpoint> {
      const checkpoint = read.get(metadata) ?? (await metadata.withWeights());
      read.set(metadata, checkpoint);
      return checkpoint;
    }
    return { lm: await withWeights(lm), other: other && (await withWeights(other)) };
  });

  readonly judge = memoize(async (setup: Setup) => {
    const name = this.#pinned(this.options.judge ?? OPTIONS.judge.default);
    const judge = await readJudge(name, await this.#fallback(setup), setup);
    if (this.options.device) await requireRoom([{ name, tensors: judge.tensors }], this.options);
    return judge;
  });

  async read(groups: ModelGroup[], setup: Setup): Promise<Partial<Checkpoints>> {
    const companions = groups.includes("companions") && (await this.companions(setup));
    const summarizer = (companions || groups.includes("summarizer")) && (await this.summarizer(setup));
    const judge = groups.includes("judge") ? await this.judge(setup) : undefined;
    return { ...summarizer, ...companions, judge };
  }

  #summarizerName(): string {
    return this.#pinned(this.options.model ?? OPTIONS.model.default);
  }

  #pinned(name: string): string {
    const pin = this.pins.find((one) => one.name === name);
    return pin ? referenceTo(pin) : name;
  }
}

export function requireComparable(models: Roles<CheckpointMetadata>): void {
  const { summarizer, lm } = models;
  for (const { name, tokenizer } of distinct(models).slice(1)) {
    if (tokenizer.matches(summarizer.tokenizer)) continue;
    const cause = `${name} and ${summarizer.name} have different tokenizers, so their predictions cannot be compared.`;
    const remedy = name === lm?.name ? " Give --lm the model that the summarizer was fine-tuned from." : "";
    throw new SumscopeError("INVALID_MODEL", cause + remedy);
  }
  if (lm && !lm.languageRows) {
    const remedy = `Give --lm a pre-trained model, such as ${lm.defaults.lm}.`;
    throw new SumscopeError("INVALID_MODEL", `${lm.name} ${lm.notLanguageModel}. ${remedy}`);
  }
}

async function requireLoadable(models: CheckpointMetadata[], options: ModelOptions): Promise<void> {
  const overflowing = models.find(({ overflowsFp16 }) => overflowsFp16 && options.dtype === "fp16");
  if (overflowing) refuse(`${overflowing.name} overflows in fp16. Give --dtype bf16.`);
  if (options.device) await requireRoom(models, options);
}

async function requireRoom(
  models: Pick<CheckpointMetadata, "name" | "tensors">[],
  { device = "cpu", dtype = "fp32" }: ModelOptions,
): Promise<void> {
  const room = device.startsWith("cuda") ? await gpuMemory() : allowedMemory();
  const parameters = models.reduce((sum, { tensors }) => sum + parametersOf(tensors), 0);
  if (room === undefined || parameters * elementBytes(dtype) <= room) return;

  const size = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GB`;
  const names = models.map(({ name }) => name).join(" and ");
  const cause = `The weights of ${names} take ${size(parameters * elementBytes(dtype))} in ${dtype}, and ${device} has ${size(room)}.`;
  const half = parameters * elementBytes("bf16");
  const remedy =
    half <= room
      ? `With --dtype bf16 they take ${size(half)}.`
      : "No --dtype would fit: choose a smaller model.";
  throw new SumscopeError("OUT_OF_MEMORY", `${cause} ${remedy}`);
}
