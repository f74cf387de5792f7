import { addPairs } from "../ablation/fusion.js";
import type { Method } from "../attribution/method.js";
import { Scorer } from "../engine/scorer.js";
import { FORMAT, type SummaryRecord } from "../record.js";
import { VERSION } from "../version.js";
import type { Intake } from "./intake.js";
import { keptCitations, keptDecisions } from "./reuse.js";
import { ablate } from "./steps/ablate.js";
import { attribute } from "./steps/attribute.js";
import { citeInRecord } from "./steps/cite.js";
import type { Context } from "./steps/context.js";
import { evaluate } from "./steps/evaluate.js";
import { setFoils } from "./steps/foil.js";
import { read } from "./steps/read.js";
import { select } from "./steps/select.js";
import { generate, givenSummary, stillGenerated, withMarkup } from "./steps/summarize.js";

/** One document, from its text to its record. */
export async function analyse(context: Context, intake: Intake, methods: Method[]): Promise<SummaryRecord> {
  const { id, settings } = context;
  const given = await givenSummary(context, intake);
  const { source, frame } = await read(
    context,
    intake.source,
    given?.tokens.length ?? settings.maxLength - 1,
  );
  const summary = given ?? (await generate(context, source, frame));

  // Modes and P_sent come from tempered distributions. Attribution and its tests use the model's own.
  const model = context.models.summarizer;
  const ids = summary.tokens.map((token) => token.id);
  const tempered = new Scorer(model, frame, ids, context.temperingFor(ids));
  const own = new Scorer(model, frame, ids, { temperature: 1, vocabulary: model.shape.vocabulary });

  const scoredEarlier = intake.earlier?.decisions.filter(({ attribution }) => attribution);
  const kept = intake.earlier && keptDecisions(intake.earlier, settings, source, summary.tokens);
  const record: SummaryRecord = {
    format: FORMAT,
    version: VERSION,
    id,
    ...(intake.fields && { fields: intake.fields }),
    settings,
    source,
    summary: {
      text: summary.text,
      generated: !given || stillGenerated(context, intake.earlier, source),
      ...withMarkup(intake, summary.text),
    },
    decisions: kept ?? (await ablate(context, tempered, source, summary)),
  };

  if (settings.judge) {
    const stored = intake.earlier && keptCitations(intake.earlier, record);
    record.summary.sentences = stored ?? (await citeInRecord(context, intake.source, record.summary));
  }
  if (settings.fusion) await addPairs(tempered, source, record.decisions, context.meter("fusion"));
  let selected = methods.length > 0 ? select(context, record, scoredEarlier) : [];
  if (settings.foil !== undefined) selected = await setFoils(context, { own, tempered }, record, selected);
  for (const method of methods) await attribute(context, { own, tempered }, record, selected, method);
  if (settings.evaluate) await evaluate(context, own, record, selected);
  return record;
}
