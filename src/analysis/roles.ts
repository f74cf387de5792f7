/** The roles that models have in an analysis. */
import type { Checkpoint, CheckpointMetadata } from "../checkpoints/checkpoint.js";
import type { Judge } from "../checkpoints/judge.js";
import type { Model } from "../engine/model.js";
import type { ModelIdentity } from "../record/record.js";

/** The summarizer and its companions, with which it is compared. Only modes need the companions. */
export interface Roles<T> {
  summarizer: T;
  lm?: T;
  other?: T;
}

export interface Checkpoints extends Roles<Checkpoint> {
  /** The tokenizer that the user named for checkpoints that have none. */
  tokenizer?: ModelIdentity;
  judge?: Judge;
}

/** The same checkpoints, loaded on one device. */
export type Models = Roles<Model> & { judge?: Model };

/** Lists each model once, though a model may have two roles. */
export function distinct<T>({ summarizer, lm, other }: Partial<Roles<T>>): T[] {
  return [...new Set([summarizer, lm, other])].filter((model) => model !== undefined);
}

/** Returns the conventions for a record's settings (see `CheckpointMetadata.conventions`), or undefined if none applies. */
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
