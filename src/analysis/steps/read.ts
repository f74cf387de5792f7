import { idsOf } from "../../ablation/partial.js";
import { refuse } from "../../base/errors.js";
import type { Frame } from "../../engine/scorer.js";
import type { Source } from "../../record/record.js";
import { readSource, type SplitText } from "../../text/source.js";
import { likeliestStart } from "../openings.js";
import { rejectDocument } from "../prepare.js";
import type { Context } from "./context.js";

/** As much of the source as the summarizer reads beside a summary of this length, and the frame around it. */
export async function read(
  context: Context,
  split: SplitText,
  summary: number,
): Promise<{ source: Source; frame: Frame }> {
  const { id, settings, tokenizer } = context;
  const { summarizer } = context.checkpoints;
  const { shape, name, lacks } = summarizer;
  const frame = await context.frameOf(summarizer);
  const around = frame.head.length + frame.tail.length;
  if (settings.maxSourceTokens <= around) {
    refuse(
      `Option "maxSourceTokens" is ${settings.maxSourceTokens}, but the prompt alone takes ${around} tokens.`,
    );
  }
  const room = Math.min(settings.maxSourceTokens, context.models.summarizer.roomForSource(summary)) - around;
  if (room < 1)
    rejectDocument(
      id,
      `has a summary of up to ${summary} tokens, which leaves the model no room for the source`,
    );

  const { source, total, head, tail } = await readSource(split, summarizer.prompt(settings.prompt), room);
  const { length } = source.tokens;
  if (length === 0) rejectDocument(id, "has no text that the tokenizer reads");
  const foreign = source.tokens.find((token) => token.id >= shape.vocabulary);
  if (foreign)
    rejectDocument(id, `has the token "${tokenizer.textOf(foreign.id)}", for which ${name} has no embedding`);
  if (lacks && around + length + summary > lacks.beyond) {
    const remedy = `Give --max-source-tokens ${lacks.beyond - summary}`;
    rejectDocument(
      id,
      `takes more than ${lacks.beyond} tokens, beyond which ${name} uses ${lacks.setting}, which sumscope does not implement. ${remedy}`,
    );
  }
  if (source.truncated)
    context.warn("TRUNCATED", `the model read only the first ${length} of its ${total} tokens`);
  warnOfUnknown(context, "source", source);
  return { source, frame: await withLanguage(context, { ...frame, head, tail }, source) };
}

/** A model reads all that its vocabulary lacks as one token, and its numbers say nothing about that text. */
export function warnOfUnknown(
  context: Context,
  part: "source" | "summary",
  { text, tokens }: Pick<Source, "text" | "tokens">,
): void {
  const visible = (piece: string): string[] => [...piece.replace(/\s/g, "")];
  const unknown = tokens.filter(({ id }) => id === context.tokenizer.unknown);
  const lost = unknown.flatMap(({ start, end }) => visible(text.slice(start, end)));
  if (lost.length === 0) return;
  const { length } = visible(text.slice(0, tokens.at(-1)!.end));
  const share = `${lost.length} of the ${length} characters (${Math.ceil((100 * lost.length) / length)}%)`;
  const examples = [...new Set(lost)].slice(0, 5).join(" ");
  context.warn("UNKNOWN_TOKENS", `the model cannot read ${share} of its ${part}, such as ${examples}`);
}

/** Where nothing forces the summary's language, the model chooses it for each source. */
async function withLanguage(context: Context, frame: Frame, source: Source): Promise<Frame> {
  const { unforced } = context.checkpoints.summarizer;
  if (unforced.length < 2 || !unforced.includes(frame.opening.at(-1)!)) return frame;
  const opening = frame.opening.slice(0, -1);
  const { summarizer } = context.models;
  const meter = context.meter("summary");
  const { token } = await likeliestStart(summarizer, { ...frame, opening }, idsOf(source), unforced, meter);
  return { ...frame, opening: [...opening, token] };
}
