import type { ReviewedSpan } from "../support/review.js";

/** A record has only spellings, such as </s>, <|im_end|> and <|eot_id|>. */
const END_TOKEN = /^(<\/s>|<\|\w*(end|eot)\w*\|>)$/;

/** What the model would have said instead, in the words of both the terminal and the page. */
export function alternativeOf({ instead }: Pick<ReviewedSpan, "instead">): string {
  const text = END_TOKEN.test(instead.text) ? "to stop" : `“${instead.text}”`;
  return instead.preferred ? `The model prefers ${text}.` : `The model agrees; its next choice is ${text}.`;
}
