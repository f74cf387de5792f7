/** The paper's method by hand: change the source, and watch the summary's words. */
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { idsOf } from "../ablation/partial.js";
import type { Frame } from "../engine/scorer.js";
import type { Source } from "../record/record.js";
import { rounded } from "../record/rounding.js";
import { clean, resplit } from "../text/source.js";
import { sumToWords, wordsOf } from "../text/words.js";
import { type Change, changedText } from "./change.js";
import { type PreparedDocument, prepareDocument } from "./prepare.js";
import { keptDecisions } from "./reuse.js";
import type { Context } from "./steps/context.js";
import { read } from "./steps/read.js";
import { generate, givenSummary } from "./steps/summarize.js";

const changedWord = z.object({
  start: z.int(),
  end: z.int(),
  text: z.string().describe("With its leading space"),
  before: z.number().describe("The model's own log-probability of the word, with the source as it is"),
  after: z.number().describe("The same with the changed source"),
});

export const whatIfSchema = z.object({
  id: z.string(),
  summary: z.string().describe("As it was supplied, or as the model wrote it before the change"),
  words: z.array(changedWord).describe("All the summary's words, those that moved most first"),
  regenerated: z.string().optional().describe("What the model writes for the changed source"),
});

export type ChangedWord = z.infer<typeof changedWord>;
export type WhatIf = z.infer<typeof whatIfSchema>;

interface FramedSource {
  source: Source;
  frame: Frame;
}

export async function whatIf(context: Context, document: PreparedDocument, change: Change): Promise<WhatIf> {
  const { id, settings } = context;
  const given = await givenSummary(context, document);
  const longest = settings.maxLength - 1;
  const original = await read(context, document.source, given?.tokens.length ?? longest);
  // Sentences are numbered as a record of this source would have them.
  const text = changedText(id, resplit(original.source), change, settings.verbatim);
  const summary = given ?? (await generate(context, original.source, original.frame));
  context.announce(summary.text);
  const changed = await readChanged(context, text, given?.tokens.length ?? longest);
  if (isDeepStrictEqual(idsOf(changed.source), idsOf(original.source))) {
    const cause = original.source.truncated ? "in the part that the model reads" : "to the model";
    context.warn("UNCHANGED", `the change makes no difference ${cause}`);
  }

  const meter = context.meter("what-if");
  function score({ source, frame }: FramedSource): Promise<number[]> {
    const { own } = context.scorersFor(frame, summary.tokens);
    return own.ask(idsOf(source), own.queries(), meter);
  }
  const stored =
    document.earlier && keptDecisions(document.earlier, settings, original.source, summary.tokens);
  const words = wordsOf(summary.text, summary.tokens);
  const [before, after] = (
    await Promise.all([
      stored?.map(({ logProbability }) => logProbability.full) ?? score(original),
      score(changed),
    ])
  ).map((tokens) => sumToWords(words, tokens).map((sum) => rounded(sum!)));

  const moved = (word: ChangedWord): number => Math.abs(word.after - word.before);
  const result: WhatIf = {
    id,
    summary: summary.text,
    words: words
      .map(({ start, end }, i) => ({
        start,
        end,
        text: summary.text.slice(start, end),
        before: before[i],
        after: after[i],
      }))
      .sort((a, b) => moved(b) - moved(a)),
  };
  if (change.regenerate) {
    // In a chat model, the source shares its room with the longest summary that may be written.
    const { source, frame } = given ? await readChanged(context, text, longest) : changed;
    result.regenerated = (await generate(context, source, frame)).text;
  }
  return result;
}

/** As a new document would be read. But here nothing at all is a fair question: it is S∅. */
async function readChanged(context: Context, text: string, summary: number): Promise<FramedSource> {
  const { id, settings, checkpoints } = context;
  if (clean(text) !== "")
    return read(context, prepareDocument({ text }, id, settings.verbatim).source, summary);
  return {
    source: { text: "", tokens: [], sentences: [], truncated: false },
    frame: await context.frameOf(checkpoints.summarizer),
  };
}
