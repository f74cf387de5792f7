/**
 * A token may hold only some bytes of a character. These functions make sure that readers see whole
 * characters.
 */
import { visible } from "../../text/printable.js";
import type { Span } from "../../text/span.js";

const segmenter = new Intl.Segmenter("en", { granularity: "grapheme" });

/** Widens a span to the characters that it touches. */
export function wholeCharacters(text: string, { start, end }: Span): Span {
  if (end <= start) return { start, end };
  const characters = segmenter.segment(text);
  const last = characters.containing(end - 1)!;
  return { start: characters.containing(start)!.index, end: last.index + last.segment.length };
}

/** Returns a token's label: its whole characters, or a visible symbol if the token is blank. */
export function tokenLabel(text: string, token: Span): string {
  const { start, end } = wholeCharacters(text, token);
  return visible(text.slice(start, end));
}

export function abridged(text: string, length: number): string {
  return text.length > length
    ? `${text.slice(0, wholeCharacters(text, { start: 0, end: length }).end)}…`
    : text;
}
