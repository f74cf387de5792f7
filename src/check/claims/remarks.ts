/** Recognizes a remark that the source lacks something, and finds what such a remark takes for granted. */
import { isPlainNounPhrase, isVerb, taggedWordsOf } from "./grammar.js";
import { isGeneric } from "./small-talk.js";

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
  String.raw`it(?:'s| is| was)(?: not|n't) (?:\w+ly )?${MENTIONED}${IN_SOURCE}?(?<topic> .+?)`,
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

/** Something that a remark treats as true. The source must support a clause, and must mention a noun phrase. */
export interface Presupposition {
  text: string;
  isClause: boolean;
}

/** These ask about what follows without asserting it, as "when the bridge will reopen" does. */
const OPEN_QUESTION =
  /^(?:whether(?: or not)?|if|how (?:much|long|often|far|old)|(?:when|where|how|what|which|who|how many)(?=.*\b(?:will|would|can|could|may|should|must|is|are|does|do|has to|have to)\b)) /i;
const QUESTION_WORD = /^(?:why|when|where|how many|how|that|who|what|which) /i;
/** These add a fact to whatever stands before them. */
const SUBORDINATE =
  / (?:after|before|since|because(?: of)?|despite|following|while|although|given that|now that) /i;
/** Matches the word that joins the missing thing to what it belongs to, as in "the cause of the crash". */
const LINK = /['’]s? | (?:of|in|at|on|by|from|behind|about|with|during|into|for|to|per) /i;
/** Matches a last phrase that only narrows what is missing, as in "the price for students". */
const BENEFICIARY = / (?:for|to|per) (?<noun>[\p{L}' -]+)$/u;

/**
 * Splits off all of a remark's topic but the thing that is said to be missing. Only a few ordinary words, or a bare name,
 * can be that thing. So in "the cause of the crash", the crash is taken for granted. A topic of any unknown form is taken
 * for granted whole, and the remark then cannot hide a fact.
 */
export function presuppositionsOf(topic: string): Presupposition[] {
  const subordinate = SUBORDINATE.exec(topic);
  if (subordinate) {
    const added = topic.slice(subordinate.index + subordinate[0].length);
    return [...presuppositionsOf(topic.slice(0, subordinate.index)), presupposition(added)];
  }
  if (OPEN_QUESTION.test(topic)) return ofOpenQuestion(topic.replace(OPEN_QUESTION, ""));
  const asked = QUESTION_WORD.exec(topic)?.[0];
  if (asked) {
    const subject = { "who ": "someone ", "what ": "something " }[asked.toLowerCase()] ?? "";
    return [{ text: subject + topic.slice(asked.length), isClause: true }];
  }

  const beneficiary = BENEFICIARY.exec(topic);
  const core =
    beneficiary && isPlainNounPhrase(beneficiary.groups!.noun) ? topic.slice(0, beneficiary.index) : topic;
  const link = LINK.exec(core);
  if (!link) return isPlainNounPhrase(core) || isBareName(core) ? [] : [presupposition(core)];
  const [before, after] = [core.slice(0, link.index), core.slice(link.index + link[0].length)];
  const [missing, owner] = link[0].startsWith(" ") ? [before, after] : [after, before];
  if (!isPlainNounPhrase(missing)) return [presupposition(core)];
  // "The number of visitors" does not say that there were any, as "the cause of the crash" says of the crash.
  return isPlainNounPhrase(owner) && !isDefinite(owner) ? [] : [{ text: owner, isClause: false }];
}

/** An open question takes its subject for granted, and any relative clause with its noun. */
function ofOpenQuestion(clause: string): Presupposition[] {
  const words = taggedWordsOf(clause);
  const relative = words.findIndex(({ text }, i) => i > 0 && /^(?:that|which|who)$/i.test(text));
  if (relative > 0) return [{ text: clause.slice(words[Math.max(0, relative - 2)].start), isClause: false }];
  const subject = clause.slice(0, words.find(isVerb)?.start).trim();
  const namesSomething = isDefinite(subject) || !isPlainNounPhrase(subject);
  return namesSomething ? [{ text: subject, isClause: false }] : [];
}

const presupposition = (text: string): Presupposition => ({
  text,
  isClause: taggedWordsOf(text).some(isVerb),
});
const isDefinite = (phrase: string): boolean =>
  /^(?:the|this|that|these|those|his|her|its|their)\b|^\p{Lu}/u.test(phrase.replace(/^The\b/, "the"));
const isBareName = (phrase: string): boolean => /^(?:\p{Lu}[\p{L}.'’-]* ?){1,4}$/u.test(phrase);
