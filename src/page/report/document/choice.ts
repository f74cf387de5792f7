/** The reader's selection: a word of the summary, or one token of a word. */
import { tellingToken } from "../../../ablation/regions.js";
import { type Word, wordsOf } from "../../../text/words.js";
import { wholeCharacters } from "../characters.js";
import type { Point, ReportDocument } from "../data.js";
import { pointRoute, type Route } from "../route.js";

export interface Choice extends Word {
  noun: "word" | "token";
  /**
   * The selected token, or the token that gives the selected word its mode. Per-token results are shown for
   * this token.
   */
  point: Point;
  /** All the tokens of the word that contains the selection. */
  word: Point[];
}

/** Returns the decisions of the word that contains the given decision. */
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

/** Returns the route to the whole word that contains a decision. */
export function wordRoute(point: Point): Route {
  const word = wordAround(point);
  return { ...pointRoute(tellingToken(word)), sum: word.length > 1 ? "word" : undefined };
}

export function choiceRoute({ point, word, noun }: Choice): Route {
  return { ...pointRoute(point), sum: noun === "word" && word.length > 1 ? "word" : undefined };
}

/** Returns the same selection in another run's document, or undefined if that document has another summary. */
export function choiceIn(other: ReportDocument, { point, noun, start, end }: Choice): Choice | undefined {
  const { text, points } = point.summary;
  const hasSameTokens =
    other.text === text &&
    other.points.length === points.length &&
    points.every(({ end }, i) => end === other.points[i].end);
  if (hasSameTokens) return choiceOf(other.points[point.index], noun === "word");

  // Runs may differ in their tokenizers and in blank space, so the word is found by the visible characters before it.
  const visible = (some: string): string => some.normalize().replace(/\s+/g, "");
  if (visible(other.text) !== visible(text)) return undefined;
  const place = visible(text.slice(0, start)).length + Number(/\S/.test(text.slice(start, end)));
  const first = other.points.find((token) => visible(other.text.slice(0, token.end)).length >= place);
  return first && choiceOf(first, true);
}
