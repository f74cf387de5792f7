import { idsOf } from "../../ablation/partial.js";
import { SumscopeError } from "../../errors.js";
import type { Source } from "../../record.js";
import { type Intake, reject } from "../intake.js";
import type { Context } from "./context.js";

export interface Summary {
  ids: number[];
  generated: boolean;
  /** S_full's states, where generation has already given them. */
  states?: Float32Array;
}

/** The summary to explain: the one given, or else the model's own. */
export async function summarize(
  context: Context,
  source: Source,
  { summary: text, earlier }: Intake,
): Promise<Summary> {
  const { id, tokenizer, shared } = context;
  let summary: Summary;
  if (text === undefined) {
    summary = await generate(context, source);
  } else {
    // Generated ids need not be the ones that their text tokenizes to, so a record's own are kept.
    const stored = earlier?.decisions.map((decision) => decision.id);
    const ids = stored && tokenizer.decode(stored).text === text ? stored : await tokenizer.encode(text);
    const sameModel = earlier?.settings.model.revision === context.settings.model.revision;
    summary = { ids, generated: sameModel && earlier.summary.generated };
  }

  const room = shared.positions - 2; // LM∅ also reads <s> and </s>
  const { length } = summary.ids;
  if (length > room) reject(id, `has a summary of ${length} tokens, but the decoder has room for ${room}`);
  if (length === 0) reject(id, "got an empty summary from the model; --min-length prevents that");
  const foreign = summary.ids.find((token) => token >= shared.vocabulary);
  if (foreign !== undefined)
    reject(id, `has the token ${foreign} in its summary, which not all the models know`);
  return summary;
}

async function generate(context: Context, source: Source): Promise<Summary> {
  const { summarizer } = context.models;
  const { search, unsupported, identity } = summarizer.checkpoint;
  if (unsupported.length > 0) {
    const cause = `${identity.name} generates with ${unsupported.join(", ")}, which sumscope does not have`;
    throw new SumscopeError("INVALID_MODEL", `${cause}. Supply the summaries, or remove the setting.`);
  }

  const { beams, minLength, maxLength } = context.settings;
  const { ids, states } = await summarizer.generate(
    summarizer.wrap(idsOf(source)),
    { ...search, beams, minLength, maxLength },
    context.openingOf(summarizer),
    context.meter("summary"),
  );
  const frame = [search.start, search.forcedFirst, search.forcedLast].filter((token) => token !== undefined);
  if (ids.length + frame.length >= maxLength) {
    context.warn("LENGTH_LIMIT", `the summary ran into the limit of ${maxLength} tokens`);
  }
  return { ids, generated: true, states };
}
