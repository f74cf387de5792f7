import { comparePredictions, predict } from "../../ablation/configurations.js";
import { idsOf } from "../../ablation/partial.js";
import { modeOf } from "../../ablation/regions.js";
import type { Checkpoint } from "../../checkpoints/checkpoint.js";
import { Scorer } from "../../engine/scorer.js";
import type { Decision, Source, Token } from "../../record/record.js";
import { splitSentences } from "../../text/sentences.js";
import { assignTokens } from "../../text/source.js";
import { distinct } from "../roles.js";
import type { Context } from "./context.js";
import type { TokenizedSummary } from "./summarize.js";

/** Each token of the summary, with its mode. The scorer is the tempered one. */
export async function ablate(
  context: Context,
  scorer: Scorer,
  source: Source,
  summary: TokenizedSummary,
): Promise<Decision[]> {
  const comparisons = await compareConfigurations(context, scorer, source, summary);
  markControls(context, comparisons);
  return summary.tokens.map(({ id, start, end }, i) => {
    const { distance, probability, logProbability, top } = comparisons[i];
    const [text, mode] = [summary.text.slice(start, end), modeOf(distance.lm, distance.empty)];
    return { id, text, start, end, mode, distance, probability, logProbability, top };
  });
}

/** A record is read without its models, so it says which of their guesses begin or end a summary. */
function markControls({ checkpoints }: Context, decisions: Pick<Decision, "top">[]): void {
  const models = distinct(checkpoints);
  const ends = models.flatMap(({ search }) => search.ends);
  const starts = models.flatMap(({ bos, tokenizer }) => [bos, tokenizer.settings.roles.bos_token]);
  for (const { top } of decisions) {
    for (const guesses of Object.values(top)) {
      for (const guess of guesses) {
        if (ends.includes(guess.id)) guess.control = "end";
        else if (starts.includes(guess.id) || starts.includes(guess.text)) guess.control = "start";
      }
    }
  }
}

async function compareConfigurations(
  context: Context,
  scorer: Scorer,
  source: Source,
  { text, tokens, slots }: TokenizedSummary,
): ReturnType<typeof comparePredictions> {
  const { checkpoints, models, tokenizer } = context;
  const { summary, tempering } = scorer;
  const meter = context.meter("ablation");
  const unshared = summary.find((id) => id >= context.sharedVocabulary);
  if (unshared !== undefined) {
    const token = tokenizer.textOf(unshared);
    context.warn(
      "UNSHARED_TOKEN",
      `not all the models have "${token}". A model that lacks this token gives it no probability, and reads <unk> in its place`,
    );
  }

  const readBy = ({ shape, tokenizer, filler }: Checkpoint): number[] =>
    summary.map((id) => (id < shape.vocabulary ? id : (tokenizer.idOf("<unk>") ?? filler)));
  const rival =
    checkpoints.other &&
    new Scorer(models.other!, await context.frameOf(checkpoints.other), readBy(checkpoints.other), tempering);
  // This source may have taken some of the prompt into its own tokens.
  const { opening } = scorer.frame;
  const blind = new Scorer(
    scorer.model,
    { ...(await context.frameOf(checkpoints.summarizer)), opening },
    summary,
    tempering,
  );
  const sentenceStarts = sentenceStartsOf(text, tokens);
  const languageRows = checkpoints.lm!.languageRows!(readBy(checkpoints.lm!), {
    tokenizer,
    opening,
    sentenceStarts,
  });
  const [full, empty, filled, other] = await Promise.all([
    slots ? { model: models.summarizer, slots } : predict(scorer, idsOf(source), meter, context.keepsSource),
    predict(blind, [], meter),
    Promise.all(languageRows.map((rows) => models.lm!.predict(rows, meter))),
    rival && predict(rival, [], meter),
  ]);
  const lm = { model: models.lm!, slots: filled.flatMap(({ slots }) => slots) };
  return comparePredictions({ full, empty, lm, other }, summary, tempering, tokenizer, meter);
}

/** A line break ends a sentence of a summary, with or without a full stop. */
function sentenceStartsOf(text: string, tokens: Token[]): number[] {
  const spans = Array.from(text.matchAll(/.+/g)).flatMap(({ 0: line, index }) =>
    splitSentences(line).map(({ start, end }) => ({ start: index + start, end: index + end })),
  );
  return spans.length > 0 ? assignTokens(text, tokens, spans).map((sentence) => sentence.tokens[0]) : [0];
}
