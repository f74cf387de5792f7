/** What a chat model says about its answer and its source, as against what it says about the world. */
import { tagSpans } from "../../text/tags.js";

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));
const wordsIn = (text: string): string[] =>
  text
    .toLowerCase()
    .replaceAll("’", "'")
    .match(/[\p{L}\p{N}']+/gu) ?? [];

/** A text is passed over only if all its words are known to assert nothing. One other word has it checked. */
const TALK =
  setOf(`a an the this that these those it its of in on at to for from with within about and or as by
  i i'm i'd i've i'll me my you you'd your is are be am have here here's below above following can could would will
  if any some more most other else anything further additional only solely what which
  sure certainly okay ok absolutely please thanks thank hope helps help helpful let know need like want ask
  questions question assist assistance requested provide provided given based offer covering covers capturing captures
  summary summarize summarise summarized summarizing overview recap concise brief short quick key main core essential important
  points point pieces information details facts described presented mentioned contained bullet
  article text passage document source sources news story conversation dialogue transcript context content original answer
  see visit read link links site website page tl dr tldr note conclusion overall sorry apologize unfortunately`);
/** These assert nothing, though their words alone might. */
const SET_PHRASES =
  /\bof course\b|\bfeel free\b|\b(?:happy|glad) to\b|\bword count:? \d+|(?:(?:under|less than|fewer than|approximately|exactly) )?\b\d+[ -](?:words?|sentences?|(?:key |main |bullet )?points)\b(?: or (?:less|fewer))?/gi;
const OPENS_TALK =
  /\b(?:summar|overview|recap|points|here|help|assist|let me know|feel free|anything else|thank|words?\b|see\b|visit|read more|sources?\b|links?\b|sorry|tl;?dr|would you like)|^(?:sure|certainly|of course|okay|ok|absolutely)\W*$/i;
/** What else a heading, a label or a column may be called. */
const TOPICS = setOf(`background introduction highlights takeaways findings results result outcome outcomes
  timeline next steps status update updates impact implications analysis response reaction reactions references
  item items value values field name description detail category topic topics aspect notes events financial general
  happened why how who when where matters action recommendations`);

/** Whether a sentence only speaks of the answer, as "Here is a summary in 50 words:" does. */
export function isSmallTalk(sentence: string): boolean {
  return (
    OPENS_TALK.test(sentence) && wordsIn(sentence.replace(SET_PHRASES, "")).every((word) => TALK.has(word))
  );
}

/** Whether a heading or a label could stand over any text, as "Key points" could. */
export function isGeneric(label: string): boolean {
  return wordsIn(label).every(
    (word) => (TALK.has(word) || TOPICS.has(word)) && !/^(?:is|are|can|will|have)$/.test(word),
  );
}

/** Whether it is only a noun phrase or a value, which says little without its label. */
export function isFragment(text: string): boolean {
  const words = Array.from(text.matchAll(/[\p{L}\p{N}]+/gu), ({ 0: word, index }) => ({
    start: index,
    end: index + word.length,
  }));
  // In a title's capitals, every word would pass for a name.
  return (
    words.length <= 12 && !tagSpans(text.toLowerCase(), words).some((tag) => tag === "VERB" || tag === "AUX")
  );
}

const SOURCE = String.raw`(?:the|this|these|your) (?:(?:provided|given|source|original|retrieved|available) )?(?:texts?|sources?|passages?|articles?|documents?|contexts?|excerpts?|transcript|conversation|information)(?: provided| given)?`;
const IN_SOURCE = String.raw`(?: (?:in|from|within|by|based on) ${SOURCE})`;
const NEWS = String.raw`(?:(?:any|enough|specific|further|more) ){0,2}(?:information|details?|mention|data|indication)`;
const ABOUT = String.raw`(?: ${NEWS})?${IN_SOURCE}?(?: (?:about|on|of|regarding|as to))?`;
const TOLD = "(?:mentioned|specified|stated|provided|given|discussed|described|addressed|included|covered)";
const ABSENCES = [
  String.raw`${SOURCE} (?:do(?:es)?|did)(?: not|n't) (?:\w+ly )?(?:mention|say|specify|state|provide|give|include|contain|discuss|describe|address|indicate|explain|cover|name|list|tell us)(?: anything)?${ABOUT}(?<topic>.*?)`,
  String.raw`${SOURCE} (?:(?:makes?|gives?|has|have|contains?|provides?|offers?) no ${NEWS}|says? nothing|is silent|never mentions)${ABOUT}(?<topic>.*?)`,
  String.raw`(?:i'm sorry,? (?:but )?)?i(?: (?:could|can|did|do) ?not| (?:couldn|can|didn|don)'t|(?: was| am|'m) (?:unable|not able) to) (?:find|determine|answer|(?:see|have|tell|know)(?= ${NEWS}|${IN_SOURCE}|\W*$))(?: anything)?${ABOUT}(?<topic>.*?)`,
  String.raw`(?:there (?:is|are|was)|there's) no (?:mention|${NEWS}(?=.*${IN_SOURCE}))${ABOUT}(?<topic>.*?)`,
  String.raw`no ${NEWS} (?:is|are|was|were) ${TOLD}${ABOUT}(?<topic>.*?)`,
  String.raw`(?<topic>.+?) (?:is|are|was|were)(?: not|n't) (?:\w+ly )?(?:mentioned|specified|stated|${TOLD}(?=${IN_SOURCE}))`,
].map(
  (pattern) =>
    new RegExp(
      String.raw`^(?:(?:but|and|(?:al)?though|so|yet|however|unfortunately|also|note(?: that)?)[,:]? )?${pattern}${IN_SOURCE}?[.!]?$`,
      "i",
    ),
);

export const LONGEST_REMARK = 400;

/** What a sentence says that the source lacks, if it says so. It is empty for a bare refusal. */
export function topicSaidToBeAbsent(sentence: string): string | undefined {
  if (sentence.length > LONGEST_REMARK) return undefined;
  const plain = sentence.replaceAll("’", "'");
  const topic = ABSENCES.map((pattern) => pattern.exec(plain)?.groups!.topic).find(
    (found) => found !== undefined,
  );
  return topic !== undefined && isGeneric(topic) ? "" : topic?.trim();
}
