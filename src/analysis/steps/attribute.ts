import { attributeWith, store } from "../../attribution/attribute.js";
import { methodNamed } from "../../attribution/catalogue.js";
import type { Method, Subject } from "../../attribution/method.js";
import { type Scorers, subjectOf } from "../../attribution/subject.js";
import type { SummaryRecord } from "../../record/record.js";
import type { Context } from "./context.js";

/** Adds a method's scores to the selected decisions that lack them. */
export async function attribute(
  context: Context,
  scorers: Scorers,
  record: SummaryRecord,
  selected: number[],
  method: Method,
): Promise<void> {
  const { decisions } = record;
  const { name } = method;
  if (method.scores && !methodNamed(name)) (record.scoreKinds ??= {})[name] = method.scores;
  const missing = selected.filter((index) => !Object.hasOwn(decisions[index].attribution ?? {}, name));
  if (missing.length === 0) return;
  if (method.copied && decisions.some(({ attribution = {} }) => Object.hasOwn(attribution, name))) return;

  const results = await attributeWith(method, subjectFor(context, scorers, record, missing, name));
  results.forEach((result, i) => store(decisions[missing[i]], name, result));

  const unconverged = missing.filter((index) => decisions[index].unconverged?.includes(name));
  if (unconverged.length === 0) return;
  const share = `${unconverged.length} of ${missing.length} decisions`;
  context.warn(
    "UNCONVERGED",
    `${name} has a large completeness residual for ${share}; more --steps may help`,
  );
}

/** What a method is asked about these decisions. Its work is charged to a stage of its name. */
export function subjectFor(
  context: Context,
  scorers: Scorers,
  { source, decisions }: SummaryRecord,
  selected: number[],
  method: string,
): Subject {
  const { id, settings, checkpoints } = context;
  function onBeyondWindow(window: number): void {
    const cause = `${method} sees only what a position reads itself, which in this model is the last ${window} tokens`;
    context.warn("BEYOND_WINDOW", `${cause}. Earlier tokens have no score; use occlusion to score them`);
  }
  const foils = decisions.map(({ foil }) => foil?.id);
  const study = { id, settings, scorers, foils, filler: checkpoints.summarizer.filler, onBeyondWindow };
  return subjectOf({ ...study, meter: context.meter(method) }, source, selected);
}
