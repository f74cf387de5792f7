/**
 * Rewrites a claim's numbers as the source spells them, because a judge does not know that "1998" is "nineteen ninety
 * eight", or that two weeks are 14 days.
 */
import { type Term, termsOf } from "../terms.js";

/** Units of time that convert exactly. The first group is measured in minutes, and the second in months. */
const PERIODS = [
  { minute: 1, hour: 60, day: 24 * 60, week: 7 * 24 * 60 },
  { month: 1, year: 12, decade: 120 },
];

/** Rewrites each number or duration in a statement as the passage spells it, if the passage has an equal value. */
export function withSourceNumberSpelling(statement: string, passageTerms: Term[]): string {
  const statementTerms = termsOf(statement);
  return statementTerms.reduceRight((text, term, i) => {
    // In a range such as "2 to 3 weeks", the unit or the scale belongs to both numbers.
    if (statementTerms.slice(Math.max(0, i - 2), i).some(({ key }) => /^\d/.test(key))) return text;
    const period = periodAt(statementTerms, i);
    const same = [...passageTerms.keys()].filter((at) => period && periodAt(passageTerms, at) === period);
    if (same.length > 0 && same.every((at) => passageTerms[at].key !== term.key)) {
      const [{ text: amount, key }, { key: unit }] = passageTerms.slice(same[0]);
      const isPlural = key !== "1" && text[term.end] !== "-";
      return `${text.slice(0, term.start)}${amount} ${unit.replace(/s?$/, isPlural ? "s" : "")}${text.slice(statementTerms[i + 1].end)}`;
    }
    const spellings = /^\d{2,}$/.test(term.key) ? passageTerms.filter(({ key }) => key === term.key) : [];
    // A suffix may be a scale or a unit of measure, as the "m" of "2m" is, so a spelling that has one is never used or replaced.
    const isAmbiguous = [term, ...spellings].some((one) => /\d ?\p{L}{1,2}$/u.test(one.text));
    const differs =
      !isAmbiguous &&
      spellings.length > 0 &&
      spellings.every((other) => /\d/.test(other.text) !== /\d/.test(term.text));
    return differs ? text.slice(0, term.start) + spellings[0].text + text.slice(term.end) : text;
  }, statement);
}

/**
 * Returns a key for the duration that starts at `terms[i]`, if there is a duration. Equal durations have equal keys.
 */
function periodAt(terms: Term[], i: number): string | undefined {
  if (!/^\d+$/.test(terms[i].key) || !terms[i + 1]) return undefined;
  const unit = terms[i + 1].key.replace(/s$/, "");
  const scale = PERIODS.findIndex((sizes) => Object.hasOwn(sizes, unit));
  return scale < 0 ? undefined : `${scale} ${Number(terms[i].key) * PERIODS[scale][unit as "day"]!}`;
}
