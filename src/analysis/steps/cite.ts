import { SumscopeError } from "../../base/errors.js";
import { inSlices } from "../../base/turns.js";
import { citeSummary, FITTED_JUDGE } from "../../check/cite/cite.js";
import type { Citations } from "../../check/finding.js";
import { checkerOf } from "../../check/judge.js";
import { type EvidenceUnit, unitsOf } from "../../check/layout.js";
import { CHECK_REVISION } from "../../options/table.js";
import type { SummaryRecord } from "../../record/record.js";
import { cleanLines, quotesInto } from "../../text/source.js";
import { type PreparedDocument, sourceToCheck } from "../prepare.js";
import type { Context } from "./context.js";

/** Checks a record's summary, with offsets into the record's texts. The part that the summarizer did not read counts too. */
export async function citeInRecord(
  context: Context,
  document: PreparedDocument,
  { settings, summary: { text, given = text } }: SummaryRecord,
): Promise<Citations> {
  const [judge, model] = [context.checkpoints.judge, context.models.judge];
  if (settings.citing !== CHECK_REVISION || !judge || !model) {
    const cause = `Document "${context.id}" has no stored citations, and the run's other citations were made by an earlier version of the check`;
    const remedy = `To compute all the citations again, give --judge ${FITTED_JUDGE} and a new folder.`;
    throw new SumscopeError("RUN_MISMATCH", `${cause}. ${remedy}`);
  }
  const inSummary = quotesInto(text, given);
  const { sentences, unchecked } = await citeSummary(
    [sourceToCheck(document)],
    given,
    checkerOf(context.judgeContext(judge, model)),
  );
  return {
    sentences: sentences.map((sentence) => ({
      ...inSummary(sentence),
      spans: sentence.spans.map(inSummary),
      ...(sentence.marks && { marks: sentence.marks.map(inSummary) }),
    })),
    unchecked: unchecked.map(inSummary),
  };
}

/** A record keeps its source's lines only if the check would read the source differently without them. */
export async function withLayout(
  document: PreparedDocument,
): Promise<Pick<SummaryRecord["source"], "layout">> {
  const laidOut = sourceToCheck(document);
  if (laidOut.cleaned === undefined) return {};
  const readingOf = (unit?: EvidenceUnit): string => JSON.stringify({ ...unit, start: 0, end: 0 });
  const layout = { layout: cleanLines(laidOut.text) };
  const plainUnits = unitsOf(document.source);
  for await (const unit of inSlices(unitsOf(laidOut)))
    if (readingOf(unit) !== readingOf(plainUnits.next().value as EvidenceUnit)) return layout;
  return plainUnits.next().done ? {} : layout;
}
