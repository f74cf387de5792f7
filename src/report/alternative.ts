import type { ReviewedSpan } from "../support/review.js";

/** What the model would have said instead, in the words of both the terminal and the page. */
export function alternativeOf({ instead }: Pick<ReviewedSpan, "instead">): string {
  const text = instead.text === "</s>" ? "to stop" : `“${instead.text}”`;
  return instead.preferred ? `The model prefers ${text}.` : `The model agrees; its next choice is ${text}.`;
}
