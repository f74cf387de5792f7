// Plants one error in a highlight of each CNN article, by rule: another name, another number, or a negation.
// Each article gives a pair of rows, of which the second has the change as its one span.
//
//   node scripts/cite/plant.js cnndm.jsonl > planted.jsonl
import { seededUniforms } from "#src/base/random.js";
import { readRows } from "../rows.js";

/** @typedef {{ start: number, end: number, text: string }} Edit */
/** @typedef {(highlight: string, pool: string, draw: number) => Edit | undefined} Rule */

const NAME = /(?<=(?:\b[a-z]+|,) )[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})*/g;
const CALENDAR = /day$|^(?:Jan|Feb|March|April|May|June|July|Aug|Sep|Oct|Nov|Dec)/;

/** @type {<T>(items: T[], draw: number) => T | undefined} */
const pick = (items, draw) => items[Math.floor(draw * items.length)];
/** @type {(found: RegExpExecArray, text: string) => Edit} */
const replacing = ({ 0: old, index }, text) => ({ start: index, end: index + old.length, text });

/** @type {Record<string, Rule>} */
const RULES = {
  name(highlight, pool, draw) {
    const names = (/** @type {string} */ text) =>
      [...text.matchAll(NAME)].filter(([name]) => !CALENDAR.test(name));
    const found = pick(names(highlight), draw);
    const others = names(pool).filter(([name]) => !name.split(" ").some((word) => highlight.includes(word)));
    const other = pick(others, draw);
    return found && other && replacing(found, other[0]);
  },
  number(highlight, _, draw) {
    const found = pick([...highlight.matchAll(/(?<![\d.,:])\d+(?![\d:]|st|nd|rd|th)/g)], draw);
    return found && replacing(found, String(Number(found[0]) + 2 + Math.floor(7 * draw)));
  },
  negation(highlight) {
    const negated = /(?<=\b(?:is|are|was|were|has|have|had|will|would|could) )not (\w+)/.exec(highlight);
    if (negated) return replacing(negated, negated[1]);
    const verb = /\b(?:is|are|was|were|will|would|could|(?:has|have|had)(?= \w+(?:ed|en)\b)) /.exec(
      highlight,
    );
    if (!verb || /\b(?:no|not|never)\b|n't/.test(highlight)) return undefined;
    const at = verb.index + verb[0].length;
    return { start: at, end: at, text: "not " };
  },
};

/** @type {{ id: string, article: string, highlights: string }[]} */
const articles = readRows(process.argv[2]);
const counts = Object.fromEntries(Object.keys(RULES).map((kind) => [kind, 0]));
for (const [i, { id, article, highlights }] of articles.entries()) {
  const [draw, origin] = seededUniforms(2, "plant", id);
  // Most wrong names are the article's own, which looking for the string cannot catch.
  const pool = origin < 2 / 3 ? article : articles[(i + 1) % articles.length].article;
  const sentences = highlights.split("\n").map((line) => line.replace(/ ?\.?$/, "."));
  const rarestFirst = Object.keys(RULES).sort((a, b) => counts[a] - counts[b]);
  const choices = rarestFirst.flatMap((kind) =>
    sentences.map((summary) => ({ kind, summary, edit: RULES[kind](summary, pool, draw) })),
  );
  const { kind, summary, edit } = choices.find(({ edit }) => edit) ?? {};
  if (!kind || !summary || !edit) continue;

  counts[kind]++;
  const changed = summary.slice(0, edit.start) + edit.text + summary.slice(edit.end);
  const spans = [{ start: edit.start, end: edit.start + edit.text.trimEnd().length }];
  console.log(JSON.stringify({ id, text: article, summary, spans: [] }));
  console.log(JSON.stringify({ id: `${id}-${kind}`, text: article, summary: changed, spans }));
}
