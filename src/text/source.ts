/** From a document's text to what the model reads: the text, its tokens and its sentences. */
import type { Sentence, Source, Token } from "../record/record.js";
import { splitSentences } from "./sentences.js";
import { overlapping, type Span } from "./span.js";
import type { Tokenized, Tokenizer } from "./tokenizer.js";

export interface SplitText {
  text: string;
  sentences: Span[];
}

/** NFC, with each run of blank space made one space, so that how a text was saved cannot change the result. */
export function clean(text: string): string {
  return text
    .toWellFormed()
    .normalize("NFC")
    .replace(/\s{2,}|[^\S ]/g, " ")
    .trim();
}

/** The same, but lines stay as they are: for a model that writes lists and paragraphs. */
export function cleanLines(text: string): string {
  return text.toWellFormed().normalize("NFC").replace(/\r\n?/g, "\n").trim();
}

export function joinSentences(given: readonly string[], verbatim: boolean): SplitText {
  const pieces = verbatim ? given : given.map(clean).filter(Boolean);
  let offset = 0;
  const sentences = pieces.map((piece) => {
    const span = { start: offset + piece.search(/\S|$/), end: offset + piece.trimEnd().length };
    offset += piece.length + 1;
    return span;
  });
  return { text: pieces.join(" "), sentences: sentences.filter(({ start, end }) => start < end) };
}

export function splitText(text: string, verbatim: boolean): SplitText {
  if (verbatim) return { text, sentences: splitSentences(text) };
  const composed = text.normalize("NFC");
  const split: SplitText = { text: "", sentences: [] };
  splitSentences(composed).forEach(({ start, end }, i, all) => {
    // Sentences that were glued together stay so.
    if (i > 0 && all[i - 1].end < start) split.text += " ";
    const from = split.text.length;
    split.text += clean(composed.slice(start, end));
    split.sentences.push({ start: from, end: split.text.length });
  });
  return split;
}

/** A stored source's sentences. Those that it did not read are found afresh, in case more is read now. */
export function resplit({ text, sentences, truncated }: Source): SplitText {
  if (!truncated) return { text, sentences };
  const from = sentences.at(-1)!.start;
  const readTo = sentences.at(-1)!.end;
  const rest = splitSentences(text.slice(from)).map(({ start, end }) => ({
    start: start + from,
    end: end + from,
  }));
  const [last, ...unread] = rest.filter(({ end }) => end >= readTo);
  return { text, sentences: [...sentences.slice(0, -1), { start: from, end: last.end }, ...unread] };
}

/** Tokenizes the text once, alone or in its prompt, and keeps at most `limit` tokens. */
export async function readSource(
  { text, sentences }: SplitText,
  reader: Pick<Tokenizer, "tokenize">,
  limit: number,
): Promise<Omit<Tokenized, "tokens"> & { source: Source }> {
  const { tokens, ...rest } = await reader.tokenize(text, limit);
  const truncated = rest.total > limit;
  return { source: { text, tokens, sentences: assignTokens(text, tokens, sentences), truncated }, ...rest };
}

/** A token belongs to the sentence in which it ends; a blank one, to the sentence before it. */
export function assignTokens(text: string, tokens: Token[], spans: Span[]): Sentence[] {
  const sentences: Sentence[] = [];
  let current = 0;
  tokens.forEach((token, index) => {
    const before = current;
    while (current + 1 < spans.length && spans[current + 1].start < token.end) current++;
    // A lone space before a sentence's first character is that character's leading space, not a blank.
    if (
      text.slice(token.start, token.end) === " " &&
      spans[current + 1]?.start === token.end &&
      spans[current].end === token.start
    )
      current++;
    if (index === 0 || current !== before)
      sentences.push({ start: spans[current].start, end: 0, tokens: [index, index] });
    const sentence = sentences.at(-1)!;
    sentence.tokens[1] = index + 1;
    sentence.end = Math.min(spans[current].end, token.end);
    sentence.start = Math.min(spans[current].start, sentence.end);
  });
  return sentences;
}

/** From quotes of a text to those of its cleaned form. */
export function quotesInto(cleaned: string, given: string): <Quote extends Span>(quote: Quote) => Quote {
  const into = spansInto(cleaned, given);
  return (quote) => {
    const { start, end } = into(quote);
    return { ...quote, start, end, text: cleaned.slice(start, end) };
  };
}

/** A stretch that can be normalized by itself, since no accent or Hangul vowel after it joins its last character. */
const NORMALIZING_BLOCK = /[^]{1,64}[\p{M}\u1160-\u11ff]*/gu;

/** From spans of a text to those of its cleaned form, which has the same visible characters. */
export function spansInto(cleaned: string, given: string): (span: Span) => Span {
  if (given === cleaned) return ({ start, end }) => ({ start, end });
  const places = Array.from(cleaned.matchAll(/\S/g), ({ index }) => index);
  const visibleIn = (text: string): number => text.normalize("NFC").replace(/\s/g, "").length;
  let count = 0;
  const blocks = Array.from(given.matchAll(NORMALIZING_BLOCK), ({ 0: block, index }) => {
    const before = count;
    count += visibleIn(block);
    return { start: index, end: index + block.length, before };
  });
  function visibleBefore(offset: number): number {
    const [index] = overlapping(blocks, { start: offset, end: offset + 1 });
    return index === undefined
      ? count
      : blocks[index].before + visibleIn(given.slice(blocks[index].start, offset));
  }
  return ({ start, end }) => ({
    start: places[visibleBefore(start)],
    end: places[visibleBefore(end) - 1] + 1,
  });
}
