import type { CitedSentence, SummaryRecord } from "../../record/record.js";
import { citeSummary } from "../../support/cite/cite.js";
import type { Readers } from "../../support/cite/reading.js";
import { clean, spansInto, type SplitText, splitText } from "../../text/source.js";
import type { Span } from "../../text/span.js";
import type { Intake } from "../intake.js";
import type { Context } from "./context.js";
import { read } from "./read.js";
import { generate } from "./summarize.js";

export interface CitedSummary {
  id: string;
  /** As it was given, or as the model wrote it. */
  summary: string;
  sentences: CitedSentence[];
}

/** Without the modes. The intake must be verbatim, so that offsets index the caller's strings. */
export async function citeAlone(
  context: Context,
  { id, source, summary, earlier }: Intake,
): Promise<CitedSummary> {
  summary = earlier?.summary.given ?? summary ?? (await ownSummary(context, source));
  return { id, summary, sentences: await citeSummary(source, summary, await readersOf(context)) };
}

async function ownSummary(context: Context, { text }: SplitText): Promise<string> {
  const { source, frame } = await read(context, splitText(clean(text), true), context.settings.maxLength - 1);
  return (await generate(context, source, frame)).text;
}

/** The same for a record, with offsets into its own texts. `source` is all of it, read by the summarizer or not. */
export async function citeInRecord(
  context: Context,
  source: SplitText,
  { text, given = text }: SummaryRecord["summary"],
): Promise<CitedSentence[]> {
  const intoText = spansInto(text, given);
  function moved<Quote extends Span>(quote: Quote): Quote {
    const { start, end } = intoText(quote);
    return { ...quote, start, end, text: text.slice(start, end) };
  }
  const sentences = await citeSummary(source, given, await readersOf(context));
  return sentences.map((sentence) => ({ ...moved(sentence), spans: sentence.spans.map(moved) }));
}

export async function readersOf(context: Context): Promise<Readers> {
  const { checkpoints, models, tokenizer, settings } = context;
  const prompt = checkpoints.summarizer.prompt(settings.prompt);
  return {
    summarizer: {
      model: models.summarizer,
      tokenizer,
      prompt,
      frame: await context.frameOf(checkpoints.summarizer),
    },
    judge: { ...checkpoints.judge!, model: models.judge! },
    meter: context.meter("citations"),
  };
}
