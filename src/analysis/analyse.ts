import { addPairs } from "../ablation/fusion.js";
import type { Method } from "../attribution/method.js";
import { FORMAT, type SummaryRecord } from "../record.js";
import { readSource } from "../text/source.js";
import type { Intake } from "./intake.js";
import { ablate } from "./steps/ablate.js";
import { attribute } from "./steps/attribute.js";
import type { Context } from "./steps/context.js";
import { evaluate } from "./steps/evaluate.js";
import { reusable } from "./steps/reuse.js";
import { select } from "./steps/select.js";
import { summarize } from "./steps/summarize.js";

/** One document, from its text to its record. */
export async function analyse(context: Context, intake: Intake, methods: Method[]): Promise<SummaryRecord> {
  const { id, models, settings, tokenizer } = context;
  const { source, total } = await readSource(intake.source, tokenizer, settings.maxSourceTokens - 2);
  if (source.truncated) {
    context.warn("TRUNCATED", `the model read only the first ${source.tokens.length} of its ${total} tokens`);
  }

  const summary = await summarize(context, source, intake);
  const scorer = context.scorerFor(models.summarizer, summary.ids);
  const known = intake.earlier && reusable(intake.earlier, settings, source, summary.ids);
  const record: SummaryRecord = {
    format: FORMAT,
    id,
    settings,
    source,
    summary: { text: tokenizer.decode(summary.ids).text, generated: summary.generated },
    decisions: known ?? (await ablate(context, scorer, source, summary)),
  };

  if (settings.fusion) await addPairs(scorer, source, record.decisions, context.meter("fusion"));
  const selected = methods.length > 0 ? select(context, record) : [];
  for (const method of methods) await attribute(context, scorer, record, selected, method);
  if (settings.evaluate) await evaluate(context, scorer, record, selected);
  return record;
}
