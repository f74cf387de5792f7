import { SumscopeError } from "../../base/errors.js";
import type { Judge } from "../../checkpoints/judge.js";
import type { Meter } from "../../engine/meter.js";
import type { Model } from "../../engine/model.js";
import type { CitedSentence, SummaryRecord, Verdict } from "../../record/record.js";
import { type Checker, citeSummary, FITTED_JUDGE, weightsFor, Unreadable } from "../../check/cite/cite.js";
import { roomFor } from "../../check/cite/passages.js";
import { CITE_WEIGHTS } from "../../check/cite/weights.js";
import type { Citations } from "../../check/finding.js";
import { spansInto, splitText } from "../../text/source.js";
import type { Span } from "../../text/span.js";
import type { PreparedCiteInput, PreparedDocument } from "../intake.js";
import type { JudgeContext } from "./context.js";

export interface CitedSummary extends Citations {
  id: string;
  /** As it was given. */
  summary: string;
  sentences: (CitedSentence & { verdict: Verdict })[];
}

/** Without the modes. Offsets index the caller's strings. */
export async function citeAlone(
  context: JudgeContext,
  { id, sources, summary }: PreparedCiteInput,
): Promise<CitedSummary> {
  return { id, summary, ...(await citeSummary(sources, summary, checkerOf(context))) } as CitedSummary;
}

/** The same for a record, with offsets into its own texts. All of the source counts, read by the summarizer or not. */
export async function citeInRecord(
  context: JudgeContext,
  { source, given: givenSource = source.text }: PreparedDocument,
  { settings, summary: { text, given = text } }: SummaryRecord,
): Promise<Citations> {
  if (!settings.citing) {
    const cause = `Document "${context.id}" has no stored citations, and the run's others were made by an earlier check`;
    const remedy = `To cite them all afresh, give --judge ${FITTED_JUDGE} and a new folder.`;
    throw new SumscopeError("RUN_MISMATCH", `${cause}. ${remedy}`);
  }
  // Only the source as it was given has the lines of its headings, tables and turns.
  const laidOut =
    givenSource.includes("\n") && givenSource !== source.text ? splitText(givenSource, true) : source;
  const [inSummary, inSource] = [moverOf(text, given), moverOf(source.text, laidOut.text)];
  const { sentences, unchecked } = await citeSummary([laidOut], given, checkerOf(context));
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

export function checkerOf(context: JudgeContext): Checker {
  const [judge, model, meter] = [
    context.checkpoints.judge!,
    context.models.judge!,
    context.meter("citations"),
  ];
  const { name } = judge.identity;
  const weights = weightsFor(name);
  if (weights !== CITE_WEIGHTS) {
    const cause = `Supports are calibrated only for ${FITTED_JUDGE}, so these are the own probabilities of ${name}`;
    context.warnOnce("UNCALIBRATED", `${cause}. Choose a threshold on examples of your own.`);
  }
  return {
    ask: (passage, statement) => ask(judge, model, meter, passage, statement),
    room: roomFor(model.shape.positions),
    weights,
    signal: meter.call.signal,
  };
}

async function ask(
  judge: Judge,
  model: Model,
  meter: Meter,
  passage: string,
  statement: string,
): Promise<number> {
  const row = await judge.rowOf(passage, statement);
  if (
    row.source.length > model.roomForSource(row.prefix.length) ||
    row.prefix.length > model.shape.positions
  ) {
    if (passage.length < statement.length / 2) throw new Unreadable("It is longer than the judge can read.");
    return ask(judge, model, meter, passage.slice(0, 0.75 * passage.length), statement);
  }
  const { labels, vocabulary } = model.shape;
  const [{ output, cost }] = await model.score(
    [row],
    { temperature: 1, vocabulary: labels ?? vocabulary },
    meter,
  );
  meter.charge(cost);
  const [yes, ...noes] = output;
  return -Math.log(noes.reduce((sum, no) => sum + Math.exp(no - yes), 0));
}
