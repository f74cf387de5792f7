import { addPairs } from "../ablation/fusion.js";
import { probeSentences, storeProbes } from "../ablation/probing.js";
import { directGradients } from "../attribution/direct-gradients.js";
import { VERSION } from "../base/version.js";
import { FORMAT, type SummaryRecord } from "../record/record.js";
import type { Plan } from "./plan.js";
import type { PreparedDocument } from "./prepare.js";
import { keptCitations, keptDecisions } from "./reuse.js";
import { ablate } from "./steps/ablate.js";
import { attribute } from "./steps/attribute.js";
import { citeInRecord, withLayout } from "./steps/cite.js";
import type { Context } from "./steps/context.js";
import { evaluate } from "./steps/evaluate.js";
import { setFoils } from "./steps/foil.js";
import { read } from "./steps/read.js";
import { select } from "./steps/select.js";
import { generate, givenSummary, stillGenerated, withMarkup } from "./steps/summarize.js";

/** Takes one document from its text to its record. Start reading the analysis here. */
export async function analyse(
  context: Context,
  document: PreparedDocument,
  { options, methods }: Plan,
): Promise<SummaryRecord> {
  const { id, settings } = context;
  // Another method or a foil would read the source again in between, while the kept copy took up memory.
  context.keepsSource = methods[0] === directGradients && settings.foil === undefined;
  const given = await givenSummary(context, document);
  const { source, frame } = await read(
    context,
    document.source,
    given?.tokens.length ?? settings.maxLength - 1,
  );
  const summary = given ?? (await generate(context, source, frame));
  context.announce(summary.text);
  const scorers = context.scorersFor(frame, summary.tokens);

  const scoredEarlier = document.earlier?.decisions.filter(({ attribution }) => attribution);
  const kept = document.earlier && keptDecisions(document.earlier, settings, source, summary.tokens);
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
    ...(document.fields && { fields: document.fields }),
    // Each record gets its own copy, because the caller may change it.
    ...structuredClone({ settings, ...(options && { options }) }),
    source: { ...source, ...(await withLayout(document)) },
    summary: {
      text: summary.text,
      generated: !given || stillGenerated(context, document.earlier, source),
      ...(summary.prefix && { prefix: summary.prefix }),
      ...withMarkup(document, summary.text),
    },
    decisions,
    ...(kept && document.earlier?.scoreKinds && { scoreKinds: document.earlier.scoreKinds }),
  };

  if (settings.judge) {
    const stored = document.earlier && keptCitations(document.earlier, record);
    Object.assign(record.summary, stored ?? (await citeInRecord(context, document, record)));
  }
  if (settings.fusion) await addPairs(scorers.tempered, source, record.decisions, context.meter("fusion"));
  let selected = methods.length > 0 ? select(context, record, scoredEarlier) : [];
  if (settings.foil !== undefined) selected = await setFoils(context, scorers, record, selected);
  for (const method of methods) await attribute(context, scorers, record, selected, method);
  if (settings.evaluate) await evaluate(context, scorers.own, record, selected);
  return record;
}
