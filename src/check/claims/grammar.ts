/** What the parts of speech say about a sentence or a phrase. */
import type { Span } from "../../text/span.js";
import { type Tag, tagSpans } from "../../text/tags.js";
import { MONTH } from "../terms.js";

export interface TaggedWord extends Span {
  text: string;
  tag: Tag;
}

export function taggedWordsOf(text: string): TaggedWord[] {
  const words = Array.from(text.matchAll(/[\p{L}\p{N}]+/gu), ({ 0: word, index }) => ({
    start: index,
    end: index + word.length,
    text: word,
  }));
  // The text is lowercased because the tagger would take every word in title case for a name.
  const tags = tagSpans(text.toLowerCase(), words);
  return words.map((word, i) => ({ ...word, tag: tags[i] }));
}

export const isVerb = ({ tag }: TaggedWord): boolean => tag === "VERB" || tag === "AUX";

/** Whether a text is only a noun phrase or a value, which says little without its label or its question. */
export function isFragment(text: string): boolean {
  const words = taggedWordsOf(text);
  return words.length <= 12 && !words.some(isVerb);
}

/** Whether a phrase is a few ordinary words, with no name, number, date or clause. */
export function isPlainNounPhrase(phrase: string): boolean {
  const words = taggedWordsOf(phrase);
  // A word such as "opening" in "the opening hours" is tagged as a verb, but makes no clause.
  const modifiesNoun = (word: TaggedWord, i: number): boolean => /ing$/.test(word.text) && i < 2;
  const isPlain = (word: TaggedWord, i: number): boolean =>
    (!isVerb(word) || modifiesNoun(word, i)) &&
    word.tag !== "NUM" &&
    !(i > 0 && /^\p{Lu}/u.test(word.text)) &&
    !/\d/.test(word.text) &&
    !MONTH.test(word.text);
  return words.length <= 6 && words.every(isPlain);
}

const PERSONAL_PRONOUN = /^(?:he|she|it|they|his|her|its|their|him|them)$/i;

/** Whether a sentence depends on what came before it, because a pronoun stands before any noun. */
export function refersBack(sentence: string): boolean {
  const words = taggedWordsOf(sentence);
  if (/^(?:this|that|these|those|both)$/i.test(words[0]?.text ?? "")) return true;
  const first = words.find(
    ({ text, tag }) => PERSONAL_PRONOUN.test(text) || tag === "NOUN" || tag === "PROPN",
  );
  return first !== undefined && PERSONAL_PRONOUN.test(first.text);
}
