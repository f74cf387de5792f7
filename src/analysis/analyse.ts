import { addPairs } from "../ablation/fusion.js";
import { probeSentences, storeProbes } from "../ablation/probing.js";
import { directGradients } from "../attribution/direct-gradients.js";
import { FORMAT, type SummaryRecord } from "../record/record.js";
import { VERSION } from "../base/version.js";
import type { PreparedDocument } from "./intake.js";
import type { Plan } from "./plan.js";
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
export async function analyse(
  context: Context,
  intake: PreparedDocument,
  { options, methods }: Plan,
): Promise<SummaryRecord> {
  const { id, settings } = context;
  // Another method or a foil would read the source again in between, while the kept copy took up memory.
  context.keepsSource = methods[0] === directGradients && settings.foil === undefined;
  const given = await givenSummary(context, intake);
  const { source, frame } = await read(
    context,
    intake.source,
    given?.tokens.length ?? settings.maxLength - 1,
  );
  const summary = given ?? (await generate(context, source, frame));
  context.announce(summary.text);
  const scorers = context.scorersFor(frame, summary.tokens);

  const scoredEarlier = intake.earlier?.decisions.filter(({ attribution }) => attribution);
  const kept = intake.earlier && keptDecisions(intake.earlier, settings, source, summary.tokens);
  const needsProbing = settings.probing !== false && !kept?.every(({ sentences }) => sentences);
  const [decisions, probes] = await Promise.all([
    kept ?? ablate(context, scorers.tempered, source, summary),
    needsProbing &&
      probeSentences(scorers.tempered, source, [...summary.tokens.keys()], context.meter("probing")),
  ]);
  if (probes) storeProbes(decisions, probes);

  const record: SummaryRecord = {
    format: FORMAT,
    version: VERSION,
    id,
    ...(intake.fields && { fields: intake.fields }),
    // Each record has its own, which its reader may change.
    ...structuredClone({ settings, ...(options && { options }) }),
    source,
    summary: {
      text: summary.text,
      generated: !given || stillGenerated(context, intake.earlier, source),
      ...(summary.prefix && { prefix: summary.prefix }),
      ...withMarkup(intake, summary.text),
    },
    decisions,
    ...(kept && intake.earlier?.scoreKinds && { scoreKinds: intake.earlier.scoreKinds }),
  };

  if (settings.judge) {
    const stored = intake.earlier && keptCitations(intake.earlier, record);
    Object.assign(record.summary, stored ?? (await citeInRecord(context, intake, record)));
  }
  if (settings.fusion) await addPairs(scorers.tempered, source, record.decisions, context.meter("fusion"));
  let selected = methods.length > 0 ? select(context, record, scoredEarlier) : [];
  if (settings.foil !== undefined) selected = await setFoils(context, scorers, record, selected);
  for (const method of methods) await attribute(context, scorers, record, selected, method);
  if (settings.evaluate) await evaluate(context, scorers.own, record, selected);
  return record;
}
