import { attributeWith, store } from "../../attribution/attribute.js";
import { methodNamed } from "../../attribution/catalogue.js";
import type { Method } from "../../attribution/method.js";
import { type Study, subjectOf } from "../../attribution/subject.js";
import { refuse } from "../../errors.js";
import type { Decision, SummaryRecord } from "../../record.js";
import { clean } from "../../text/source.js";
import type { Context } from "./context.js";

/** Adds a method's scores to the selected decisions that lack them. */
export async function attribute(
  context: Context,
  scorers: Study["scorers"],
  record: SummaryRecord,
  selected: number[],
  method: Method,
): Promise<void> {
  const { id, settings } = context;
  const { filler } = context.checkpoints.summarizer;
  const { source, decisions } = record;
  const { name } = method;
  if (method.scores && !methodNamed(name)) (record.scoreKinds ??= {})[name] = method.scores;
  const missing = selected.filter((index) => !Object.hasOwn(decisions[index].attribution ?? {}, name));
  if (missing.length === 0) return;

  const foils = await addFoils(context, decisions, missing);
  const study = { id, settings, scorers, foils, filler, meter: context.meter(name) };
  const results = await attributeWith(method, subjectOf(study, source, missing));
  results.forEach((result, i) => store(decisions[missing[i]], name, result));

  const unconverged = missing.filter((index) => decisions[index].unconverged?.includes(name));
  if (unconverged.length === 0) return;
  const share = `${unconverged.length} of ${missing.length} decisions`;
  context.warn(
    "UNCONVERGED",
    `${name} has a large completeness residual for ${share}; more --steps may help`,
  );
}

/** Notes the foil in these decisions, and gives its id for every decision. It takes the token's leading space. */
async function addFoils(
  context: Context,
  decisions: Decision[],
  indices: number[],
): Promise<number[] | undefined> {
  const {
    tokenizer,
    settings: { foil },
  } = context;
  if (foil === undefined) return undefined;
  const [bare, spaced] = await Promise.all(["", " "].map((space) => tokenizer.encode(space + clean(foil))));
  if (bare.length === 0 || Math.max(bare[0], spaced[0]) >= context.models.summarizer.shape.vocabulary) {
    refuse(`Option "foil" is "${foil}", which starts with no token that the model has.`);
  }
  const spellings = decisions.map(({ id }) =>
    foil.startsWith(" ") || tokenizer.textOf(id).startsWith(" ") ? spaced : bare,
  );

  const cut = indices.find((index) => !decisions[index].foil && spellings[index].length > 1);
  for (const index of indices) {
    const [id] = spellings[index];
    decisions[index].foil = { id, text: tokenizer.textOf(id) };
  }
  if (cut !== undefined) {
    context.warn(
      "FOIL_CUT",
      `the foil is several tokens, so its first is used: "${decisions[cut].foil?.text}"`,
    );
  }
  return spellings.map(([id]) => id);
}
