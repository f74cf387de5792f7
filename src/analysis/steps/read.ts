import type { Frame } from "../../engine/scorer.js";
import { refuse } from "../../errors.js";
import type { Source } from "../../record.js";
import { readSource, type SplitText } from "../../text/source.js";
import { reject } from "../intake.js";
import type { Context } from "./context.js";

/** As much of the source as the summarizer reads, beside its frame and a summary of this length. */
export async function read(
  context: Context,
  split: SplitText,
  frame: Frame,
  summary: number,
): Promise<Source> {
  const { id, settings, tokenizer } = context;
  const { shape, name, lacks } = context.checkpoints.summarizer;
  const around = frame.head.length + frame.tail.length;
  if (settings.maxSourceTokens <= around) {
    refuse(
      `Option "maxSourceTokens" is ${settings.maxSourceTokens}, but the prompt alone takes ${around} tokens.`,
    );
  }
  const room = Math.min(settings.maxSourceTokens, context.models.summarizer.roomForSource(summary)) - around;
  if (room < 1)
    reject(id, `has a summary of up to ${summary} tokens, which leaves the model no room for the source`);

  const { source, total } = await readSource(split, tokenizer, room);
  const { length } = source.tokens;
  if (length === 0) reject(id, "has no text that the tokenizer reads");
  const foreign = source.tokens.find((token) => token.id >= shape.vocabulary);
  if (foreign)
    reject(id, `has the token "${tokenizer.textOf(foreign.id)}", for which ${name} has no embedding`);
  if (lacks && around + length + summary > lacks.beyond) {
    const remedy = `Give --max-source-tokens ${lacks.beyond - summary}`;
    reject(
      id,
      `takes more than ${lacks.beyond} tokens, beyond which ${name} uses ${lacks.setting}, and sumscope does not have that. ${remedy}`,
    );
  }
  if (source.truncated)
    context.warn("TRUNCATED", `the model read only the first ${length} of its ${total} tokens`);
  return source;
}
