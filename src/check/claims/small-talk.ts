/**
 * Recognizes text that asserts nothing about the world: greetings, offers of help, and headings that would fit any text.
 * These rules let text pass unchecked, so each accepts only words from a closed list. One other word has it checked.
 */
import type { SourceLookup } from "../sources.js";
import { termsOf } from "../terms.js";
import { isPlainNounPhrase } from "./grammar.js";

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));
const wordsIn = (text: string): string[] =>
  text
    .toLowerCase()
    .replaceAll("’", "'")
    .match(/[\p{L}\p{N}']+/gu) ?? [];

const SMALL_TALK_WORDS =
  setOf(`a an the this that these those it its of in on at to for from with within about and or as by
  i i'm i'd i've i'll me my you you'd your is are be am have here here's there there's below above following can could would will
  if any some more most other else anything further additional only solely what which just
  sure certainly okay ok absolutely hello hi please thanks thank asking hope helps help helpful let know need like want ask
  questions question assist assistance requested provide provided given based offer covering covers capturing captures
  summary summarize summarise summarized summarizing overview recap concise brief short quick key main core essential important
  points point pieces information details facts described presented mentioned contained bullet
  article text passage document source sources news story conversation dialogue transcript context content original answer answers
  see visit read link links site website page tl dr tldr note conclusion overall sorry apologize unfortunately`);
/** These phrases assert nothing, although their individual words might. */
const SET_PHRASES =
  /\bof course\b|\bfeel free\b|\b(?:happy|glad) to\b|\b(?:that's a |what a )?(?:great|good|excellent) question\b|\bdo(?:n['’]t| not) hesitate\b|\breach(?:ing)? out\b|\bhave a (?:great|good|nice) day\b|(?<=\byou with )today\b/gi;
/** The length of the answer itself is the one number that small talk may have. */
const ANSWER_LENGTH =
  /\bword count:? \d+|(?:(?:under|less than|fewer than|approximately|exactly) )?\b\d+[ -](?:words?|sentences?|(?:key|main|bullet) points)\b(?: or (?:less|fewer))?/gi;
const ABOUT_THE_ANSWER =
  /\b(?:summar|overview|recap|here(?:['’]s| is| are)\b|tl;?dr|word count)|^\W*\d+ words\W*$/i;
const OFFER = /\b(?:let me know|feel free|anything else|would you like|hesitate|(?:happy|glad) to)\b/i;
const COURTESY =
  /\b(?:hope|thanks?|sorry|apologize|(?:great|good|excellent) question|read more)\b|^(?:see|have a)\b|^(?:hello|hi|okay|ok)\W*$/i;
/** These greet a request, but they answer a question that asks for yes or no. */
const AGREEMENT = /^(?:sure|certainly|of course|absolutely)\W*$/i;
const YES_OR_NO_QUESTION =
  /(?:^|[.?!,] )(?:is|are|am|was|were|do|does|did|has|have|had|can|could|may|must|should|will|would)(?:n['’]t)? (?!you (?:please )?(?:summari[sz]e|tell|explain|give|list|help|describe)\b)/i;
/** Further words that a generic heading, label or column name may contain. */
const GENERIC_HEADING_WORDS =
  setOf(`background introduction highlights takeaways findings results result outcome outcomes
  timeline next steps status update updates impact implications analysis response reaction reactions references citations
  item items value values field name description detail category topic topics aspect notes events financial general
  happened why how who when where matters action recommendations`);

/** What an answer replies to, and what it may refer to. */
export interface AnswerSetting {
  sources: SourceLookup;
  question?: string;
}

/** Whether a sentence is only a greeting, an offer of help, or a remark on the answer itself, such as "Here is a summary:". */
export function isSmallTalk(sentence: string, { sources, question }: AnswerSetting): boolean {
  if (AGREEMENT.test(sentence)) return !YES_OR_NO_QUESTION.test(question ?? "");
  const isKnown = (text: string): boolean =>
    wordsIn(text.replace(SET_PHRASES, "")).every((word) => SMALL_TALK_WORDS.has(word));
  if (ABOUT_THE_ANSWER.test(sentence)) return isKnown(sentence.replace(ANSWER_LENGTH, ""));
  if (!OFFER.test(sentence)) return COURTESY.test(sentence) && isKnown(sentence);

  // An offer may end with its topic, if that is only a few ordinary words that the sources or the question have too.
  const [, offer, topic] =
    /^(.* (?:about|on|with|regarding)) ([\p{L}' -]{1,60})[.!?]?$/u.exec(sentence) ?? [];
  const isFamiliar = ({ key }: { key: string }): boolean =>
    SMALL_TALK_WORDS.has(key) || wordsIn(question ?? "").includes(key) || sources.find(key) !== undefined;
  return (
    isKnown(sentence) ||
    (Boolean(topic) && isKnown(offer) && isPlainNounPhrase(topic) && termsOf(topic).every(isFamiliar))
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
