/** The roles that models have in an analysis. */
import type { Checkpoint, CheckpointMetadata } from "../checkpoints/checkpoint.js";
import type { Judge } from "../checkpoints/judge.js";
import type { Model } from "../engine/model.js";
import type { ModelIdentity } from "../record/record.js";
import type { LanguageModel } from "./language-model.js";

/** The summarizer and its companions, with which it is compared. Only modes need the companions. */
export interface Roles<T> {
  summarizer: T;
  lm?: T;
  other?: T;
}

export interface Checkpoints extends Roles<Checkpoint> {
  lm?: LanguageModel;
  /** The tokenizer that the user named for checkpoints that have none. */
  tokenizer?: ModelIdentity;
  judge?: Judge;
}

/** The same checkpoints, loaded on one device. */
export type Models = Roles<Model> & { judge?: Model };

/** Lists each model once, though a model may have two roles. The copies of a checkpoint share their list of tensors. */
export function distinct<T extends CheckpointMetadata>({ summarizer, lm, other }: Partial<Roles<T>>): T[] {
  const all = [summarizer, lm, other].filter((model) => model !== undefined);
  return all.filter((model, i) => all.findIndex(({ tensors }) => tensors === model.tensors) === i);
}

/** Returns the conventions for a record's settings (see `CheckpointMetadata.conventions`), or undefined if none applies. */
export function conventionsOf(
  { summarizer, lm, other }: Roles<CheckpointMetadata>,
  { prompt = "{text}", verbatim }: { prompt?: string; verbatim?: boolean },
): string[] | undefined {
  const names = [
    ...summarizer.conventions(prompt),
    ...(verbatim && summarizer.prompt(prompt).trims ? ["trimmed-message"] : []),
    ...(lm?.conventions() ?? []),
    ...(other?.conventions(prompt) ?? []),
  ];
  return names.length > 0 ? [...new Set(names)].sort() : undefined;
}
