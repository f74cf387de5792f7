/** What the reader has chosen: a word of the summary, or one token of it. */
import { tellingToken } from "../../../ablation/regions.js";
import { type Word, wordsOf } from "../../../text/words.js";
import { wholeCharacters } from "../characters.js";
import type { Point } from "../data.js";
import { pointRoute, type Route } from "../route.js";

export interface Choice extends Word {
  noun: "word" | "token";
  /** The chosen token, or the one that gives the word its mode. What only a token has is shown for it. */
  point: Point;
  /** All the tokens of its word. */
  word: Point[];
}

/** The decisions that spell the word in which this one lies. */
export function wordAround({ summary: { text, points }, index }: Point): Point[] {
  return points.slice(...wordsOf(text, points).find(({ tokens }) => index < tokens[1])!.tokens);
}

export function choiceOf(point: Point, wholeWord: boolean): Choice {
  const word = wordAround(point);
  const own = wholeWord ? word : [point];
  const [first, last] = [own[0], own.at(-1)!];
  return {
    ...wholeCharacters(point.summary.text, { start: first.start, end: last.end }),
    tokens: [first.index, last.index + 1],
    noun: own.length === word.length ? "word" : "token",
    point: tellingToken(own),
    word,
  };
}

/** The address of the whole word in which a decision lies. */
export function wordRoute(point: Point): Route {
  const word = wordAround(point);
  return { ...pointRoute(tellingToken(word)), sum: word.length > 1 ? "word" : undefined };
}
