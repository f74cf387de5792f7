/** Parts of speech, for the paper's Table 2. */
import { createRequire } from "node:module";
import type { default as WinkNlp, Model, PartOfSpeech, WinkMethods } from "wink-nlp";
import type { Span } from "./span.js";

/** A Universal Dependencies tag, or SPACE. */
export type Tag = PartOfSpeech;

/** wink-nlp keeps every word that it has met, so a tagger is replaced after this many different ones. */
const WORDS_PER_TAGGER = 100_000;

const WORD = new RegExp(
  [
    /(?:\p{L}\.){2,8}/u, // U.S.
    /\d{1,20}(?:[.,:]\d{1,20}){1,8}/, // 1,200.50
    /(?:\p{L}{1,8}n't|(?:it|s?he|that|there)'s)\b/u, // contractions that wink-nlp knows whole
    /(?<=\p{L})'(?:s|m|d|re|ve|ll)\b/u,
    /[\p{L}\p{M}\d]{1,64}|\S/u,
  ]
    .map(({ source }) => source)
    .join("|"),
  "giu",
);

let newTagger: (() => WinkMethods) | undefined;
let tagger: WinkMethods | undefined;
const wordsMet = new Set<string>();

/** For each of the spans, which are in order, the tag of the word in which its first visible character lies. */
export function tagSpans(text: string, spans: readonly Span[]): Tag[] {
  const words = taggedWords(text);
  let next = 0;
  return spans.map(({ start, end }) => {
    const blanks = text.slice(start, end).search(/\S/);
    if (blanks < 0) return "SPACE";
    while (next < words.length && words[next].end <= start + blanks) next++;
    return words.at(next)?.tag ?? "X";
  });
}

/** A tag for each of a record's decisions. The pieces of a word all have that word's tag. */
export function tagsOf({ summary, decisions }: { summary: { text: string }; decisions: Span[] }): Tag[] {
  return tagSpans(summary.text, decisions);
}

/** Whether the tagger's own dictionary has this word. */
export function isEnglishWord(word: string): boolean {
  return !currentTagger().readDoc("").isOOV(word.toLowerCase());
}

function currentTagger(): WinkMethods {
  if (!tagger || wordsMet.size > WORDS_PER_TAGGER) {
    tagger = (newTagger ??= loadModel())();
    wordsMet.clear();
  }
  return tagger;
}

function taggedWords(text: string): { end: number; tag: Tag }[] {
  const tagger = currentTagger();
  const plain = text.replaceAll("’", "'");
  // How wink-nlp splits "Mary's" depends on what it has read before, and it is quadratic in a word's length.
  // So it is handed short words, already split.
  const tokens = tagger.readDoc(plain.match(WORD)?.join(" ") ?? "").tokens();
  // eslint-disable-next-line @typescript-eslint/unbound-method -- wink-nlp knows its helpers by identity
  const tags = tokens.out(tagger.its.pos) as Tag[];
  let end = 0;
  return tokens.out().map((word, i) => {
    wordsMet.add(word);
    const start = plain.indexOf(word, end);
    if (start >= 0) end = start + word.length;
    return { end, tag: tags[i] };
  });
}

function loadModel(): () => WinkMethods {
  const require = createRequire(import.meta.url);
  const wink = require("wink-nlp") as typeof WinkNlp;
  const model = require("wink-eng-lite-web-model") as Model;
  // Each call of this loader doubles a string that it keeps, and the twentieth throws. So call it once.
  const metaCER = (model.metaCER as () => unknown)();
  return () => wink({ ...model, metaCER: () => metaCER }, ["pos"]);
}
