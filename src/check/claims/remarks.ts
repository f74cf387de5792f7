/** Recognizes a chat model's remarks about its own answer or its source, as opposed to its claims about the world. */
import { tagSpans } from "../../text/tags.js";

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));
const wordsIn = (text: string): string[] =>
  text
    .toLowerCase()
    .replaceAll("’", "'")
    .match(/[\p{L}\p{N}']+/gu) ?? [];

/**
 * These words assert nothing. A text is skipped only if all its words are known to assert nothing, so a single other
 * word causes the text to be checked.
 */
const SMALL_TALK_WORDS =
  setOf(`a an the this that these those it its of in on at to for from with within about and or as by
  i i'm i'd i've i'll me my you you'd your is are be am have here here's below above following can could would will
  if any some more most other else anything further additional only solely what which
  sure certainly okay ok absolutely please thanks thank hope helps help helpful let know need like want ask
  questions question assist assistance requested provide provided given based offer covering covers capturing captures
  summary summarize summarise summarized summarizing overview recap concise brief short quick key main core essential important
  points point pieces information details facts described presented mentioned contained bullet
  article text passage document source sources news story conversation dialogue transcript context content original answer
  see visit read link links site website page tl dr tldr note conclusion overall sorry apologize unfortunately`);
/** These phrases assert nothing, although their individual words might. */
const SET_PHRASES =
  /\bof course\b|\bfeel free\b|\b(?:happy|glad) to\b|\bword count:? \d+|(?:(?:under|less than|fewer than|approximately|exactly) )?\b\d+[ -](?:words?|sentences?|(?:key |main |bullet )?points)\b(?: or (?:less|fewer))?/gi;
const SMALL_TALK_CUE =
  /\b(?:summar|overview|recap|points|here|help|assist|let me know|feel free|anything else|thank|words?\b|see\b|visit|read more|sources?\b|links?\b|sorry|tl;?dr|would you like)|^(?:sure|certainly|of course|okay|ok|absolutely)\W*$/i;
/** Further words that a generic heading, label or column name may contain. */
const GENERIC_HEADING_WORDS =
  setOf(`background introduction highlights takeaways findings results result outcome outcomes
  timeline next steps status update updates impact implications analysis response reaction reactions references
  item items value values field name description detail category topic topics aspect notes events financial general
  happened why how who when where matters action recommendations`);

/** Whether a sentence only speaks of the answer, as "Here is a summary in 50 words:" does. */
export function isSmallTalk(sentence: string): boolean {
  return (
    SMALL_TALK_CUE.test(sentence) &&
    wordsIn(sentence.replace(SET_PHRASES, "")).every((word) => SMALL_TALK_WORDS.has(word))
  );
}

/** Whether a heading or a label would fit any text, as "Key points" would. */
export function isGeneric(label: string): boolean {
  return wordsIn(label).every(
    (word) =>
      (SMALL_TALK_WORDS.has(word) || GENERIC_HEADING_WORDS.has(word)) &&
      !/^(?:is|are|can|will|have)$/.test(word),
  );
}

/** Whether a text is only a noun phrase or a value, which says little without its label. */
export function isFragment(text: string): boolean {
  const words = Array.from(text.matchAll(/[\p{L}\p{N}]+/gu), ({ 0: word, index }) => ({
    start: index,
    end: index + word.length,
  }));
  // The text is lowercased because the tagger would take every word in title case for a name.
  return (
    words.length <= 12 && !tagSpans(text.toLowerCase(), words).some((tag) => tag === "VERB" || tag === "AUX")
  );
}

const SOURCE = String.raw`(?:the|this|these|your) (?:(?:provided|given|source|original|retrieved|available) )?(?:texts?|sources?|passages?|articles?|documents?|contexts?|excerpts?|transcript|conversation|information)(?: provided| given)?`;
const IN_SOURCE = String.raw`(?: (?:in|from|within|by|based on) ${SOURCE})`;
const INFORMATION = String.raw`(?:(?:any|enough|specific|further|more) ){0,2}(?:information|details?|mention|data|indication)`;
const ABOUT = String.raw`(?: ${INFORMATION})?${IN_SOURCE}?(?: (?:about|on|of|regarding|as to))?`;
const MENTIONED =
  "(?:mentioned|specified|stated|provided|given|discussed|described|addressed|included|covered)";
const ABSENCE_PATTERNS = [
  String.raw`${SOURCE} (?:do(?:es)?|did)(?: not|n't) (?:\w+ly )?(?:mention|say|specify|state|provide|give|include|contain|discuss|describe|address|indicate|explain|cover|name|list|tell us)(?: anything)?${ABOUT}(?<topic>.*?)`,
  String.raw`${SOURCE} (?:(?:makes?|gives?|has|have|contains?|provides?|offers?) no ${INFORMATION}|says? nothing|is silent|never mentions)${ABOUT}(?<topic>.*?)`,
  String.raw`(?:i'm sorry,? (?:but )?)?i(?: (?:could|can|did|do) ?not| (?:couldn|can|didn|don)'t|(?: was| am|'m) (?:unable|not able) to) (?:find|determine|answer|(?:see|have|tell|know)(?= ${INFORMATION}|${IN_SOURCE}|\W*$))(?: anything)?${ABOUT}(?<topic>.*?)`,
  String.raw`(?:there (?:is|are|was)|there's) no (?:mention|${INFORMATION}(?=.*${IN_SOURCE}))${ABOUT}(?<topic>.*?)`,
  String.raw`no ${INFORMATION} (?:is|are|was|were) ${MENTIONED}${ABOUT}(?<topic>.*?)`,
  String.raw`(?<topic>.+?) (?:is|are|was|were)(?: not|n't) (?:\w+ly )?(?:mentioned|specified|stated|${MENTIONED}(?=${IN_SOURCE}))`,
].map(
  (pattern) =>
    new RegExp(
      String.raw`^(?:(?:but|and|(?:al)?though|so|yet|however|unfortunately|also|note(?: that)?)[,:]? )?${pattern}${IN_SOURCE}?[.!]?$`,
      "i",
    ),
);

export const MAX_REMARK_CHARACTERS = 400;

/**
 * Returns the topic that a sentence says is missing from the source. Returns "" for a bare refusal, and undefined if
 * the sentence makes no such remark.
 */
export function topicSaidToBeAbsent(sentence: string): string | undefined {
  if (sentence.length > MAX_REMARK_CHARACTERS) return undefined;
  const plain = sentence.replaceAll("’", "'");
  const topic = ABSENCE_PATTERNS.map((pattern) => pattern.exec(plain)?.groups!.topic).find(
    (found) => found !== undefined,
  );
  return topic !== undefined && isGeneric(topic) ? "" : topic?.trim();
}
