import { SumscopeError } from "../../base/errors.js";
import { citeSummary, FITTED_JUDGE } from "../../check/cite/cite.js";
import type { Citations } from "../../check/finding.js";
import { checkerOf } from "../../check/judge.js";
import type { SummaryRecord } from "../../record/record.js";
import { spansInto, splitText } from "../../text/source.js";
import type { Span } from "../../text/span.js";
import type { PreparedDocument } from "../prepare.js";
import type { Context } from "./context.js";

/** Checks a record's summary, with offsets into the record's texts. The part that the summarizer did not read counts too. */
export async function citeInRecord(
  context: Context,
  { source, given: givenSource = source.text }: PreparedDocument,
  { settings, summary: { text, given = text } }: SummaryRecord,
): Promise<Citations> {
  const [judge, model] = [context.checkpoints.judge, context.models.judge];
  if (!settings.citing || !judge || !model) {
    const cause = `Document "${context.id}" has no stored citations, and the run's others were made by an earlier check`;
    const remedy = `To cite them all afresh, give --judge ${FITTED_JUDGE} and a new folder.`;
    throw new SumscopeError("RUN_MISMATCH", `${cause}. ${remedy}`);
  }
  // Only the source as it was given has the lines of its headings, tables and turns.
  const laidOut =
    givenSource.includes("\n") && givenSource !== source.text ? splitText(givenSource, true) : source;
  const [inSummary, inSource] = [moverOf(text, given), moverOf(source.text, laidOut.text)];
  const { sentences, unchecked } = await citeSummary(
    [laidOut],
    given,
    checkerOf(context.judgeContext(judge, model)),
  );
  return {
    sentences: sentences.map((sentence) => ({
      ...inSummary(sentence),
      citations: sentence.citations.map(inSource),
      spans: sentence.spans.map(inSummary),
    })),
    unchecked: unchecked.map(inSummary),
  };
}

/** From quotes of a text to those of its cleaned form. */
function moverOf(cleaned: string, given: string): <Quote extends Span>(quote: Quote) => Quote {
  const into = spansInto(cleaned, given);
  return (quote) => {
    const { start, end } = into(quote);
    return { ...quote, start, end, text: cleaned.slice(start, end) };
  };
}
