/** The checkpoints of one analysis: read, and checked against each other and against the machine. */
import { totalmem } from "node:os";
import {
  type Checkpoint,
  type CheckpointMetadata,
  openTokenizer,
  readCompanion,
  readMetadata,
} from "../checkpoints/checkpoint.js";
import { referenceTo } from "../checkpoints/hub.js";
import { type Judge, readJudge } from "../checkpoints/judge.js";
import { parametersOf } from "../checkpoints/tensors.js";
import { elementBytes } from "../engine/model.js";
import { refuse, SumscopeError } from "../base/errors.js";
import { OPTIONS } from "../options/table.js";
import type { ModelIdentity } from "../record/record.js";
import type { Setup } from "../setup/cache.js";
import { gpuMemory } from "../setup/gpu.js";
import type { ModelOptions, Observers, OpenOptions } from "./options.js";

/** Only `cite` does without the summarizer. The language model and `other` come together, when modes are first needed. */
export interface Roles<T> {
  summarizer: T;
  lm?: T;
  other?: T;
}

/** `tokenizer` is the one given apart from the models, if any. */
export type Checkpoints = Roles<Checkpoint> & { tokenizer?: ModelIdentity; judge?: Judge };

/** The roles that some work needs beside the summarizer, or with `judgeOnly` in its place. */
export interface Needs {
  lm?: boolean;
  judge?: boolean;
  judgeOnly?: boolean;
}

export function needsOf({ cite, citeOnly }: OpenOptions, copied: { judge?: ModelIdentity } = {}): Needs {
  return citeOnly ? { judge: true, judgeOnly: true } : { lm: true, judge: cite && !copied.judge };
}

/** Each model once, though it may have two roles. */
export function distinct<T>({ summarizer, lm, other }: Roles<T>): T[] {
  return [...new Set([summarizer, lm, other])].filter((model) => model !== undefined);
}

/** Maps the models one after another, each once. */
export async function mapRoles<T, U>(roles: Roles<T>, map: (model: T) => U | Promise<U>): Promise<Roles<U>> {
  const mapped = new Map<T | undefined, U>();
  for (const model of distinct(roles)) mapped.set(model, await map(model));
  return {
    summarizer: mapped.get(roles.summarizer)!,
    lm: mapped.get(roles.lm),
    other: mapped.get(roles.other),
  };
}

/** For a record's settings: see `Outline.conventions`. Undefined if none applies. */
export function conventionsOf(
  { summarizer, lm, other }: Roles<CheckpointMetadata>,
  prompt = "{text}",
): string[] | undefined {
  const names = [
    ...summarizer.conventions(prompt),
    ...(lm?.conventions() ?? []),
    ...(other?.conventions(prompt) ?? []),
  ];
  return names.length > 0 ? [...new Set(names)].sort() : undefined;
}

export function setupOf({ signal, onProgress }: Observers): Setup {
  return { signal, report: (stage, done, total) => onProgress?.({ stage, done, total }) };
}

/** A family with no language model of its own has the summarizer be that too. */
export function languageModelOf(summarizer: CheckpointMetadata, { lm }: ModelOptions = {}): string {
  return lm ?? summarizer.defaults.lm ?? summarizer.name;
}

/**
 * Adds the roles that are needed to those at hand, and fetches what is missing. All that can be refused is refused
 * before any weights are fetched. A hub model that has the name of one of `pins` is held at its commit.
 */
export async function readCheckpoints(
  options: ModelOptions,
  needs: Needs,
  setup: Setup,
  { have, pins = [] }: { have?: Checkpoints; pins?: ModelIdentity[] } = {},
): Promise<Checkpoints> {
  const pinned = (name: string): string =>
    pins.filter((pin) => pin.name === name).map(referenceTo)[0] ?? name;
  const model = pinned(options.model ?? OPTIONS.model.default);
  const fallback =
    options.tokenizer === undefined ? undefined : await openTokenizer(pinned(options.tokenizer), setup);
  const judge = async (): Promise<Judge | undefined> =>
    have?.judge ??
    (needs.judge ? readJudge(pinned(options.judge ?? OPTIONS.judge.default), fallback, setup) : undefined);
  if (needs.judgeOnly) return { ...have!, judge: await judge() };

  const summarizer = have?.summarizer ?? (await readMetadata(model, fallback, setup, options.base));
  const companions = needs.lm &&
    !have?.lm && {
      lm: pinned(languageModelOf(summarizer, options)),
      other: options.other && pinned(options.other),
    };
  const outlines = await mapRoles({ summarizer: model, ...companions }, (name) =>
    name === model ? summarizer : readCompanion(name, summarizer, fallback, setup),
  );
  requireComparable(outlines);
  requirePrecision(distinct(outlines), options);
  if (options.device) await requireRoom(distinct(outlines), options);

  const read = await mapRoles(outlines, (outline) =>
    outline === have?.summarizer ? have.summarizer : outline.withWeights(),
  );
  return {
    ...(have?.lm ? have : read),
    tokenizer: fallback && {
      name: fallback.store.name,
      revision: await fallback.store.revision(fallback.amendments),
    },
    judge: await judge(),
  };
}

export function requireComparable(outlines: Roles<CheckpointMetadata>): void {
  const { summarizer, lm } = outlines;
  for (const { name, tokenizer } of distinct(outlines).slice(1)) {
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

function requirePrecision(outlines: CheckpointMetadata[], { dtype }: ModelOptions): void {
  const overflowing = outlines.find(({ overflowsFp16 }) => overflowsFp16 && dtype === "fp16");
  if (overflowing) refuse(`${overflowing.name} overflows in fp16. Give --dtype bf16.`);
}

async function requireRoom(
  outlines: CheckpointMetadata[],
  { device = "cpu", dtype = "fp32" }: ModelOptions,
): Promise<void> {
  const room = device.startsWith("cuda")
    ? await gpuMemory()
    : Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const parameters = outlines.reduce((sum, { tensors }) => sum + parametersOf(tensors), 0);
  if (room === undefined || parameters * elementBytes(dtype) <= room) return;

  const size = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GB`;
  const names = outlines.map(({ name }) => name).join(" and ");
  const cause = `The weights of ${names} take ${size(parameters * elementBytes(dtype))} in ${dtype}, and ${device} has ${size(room)}.`;
  const half = parameters * elementBytes("bf16");
  const remedy =
    half <= room
      ? `With --dtype bf16 they take ${size(half)}.`
      : "No --dtype would fit: choose a smaller model.";
  throw new SumscopeError("OUT_OF_MEMORY", `${cause} ${remedy}`);
}
