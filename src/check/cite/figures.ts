/** A judge does not know that "1998" is "nineteen ninety eight", or that two weeks are 14 days. */
import { type Term, termsOf } from "../terms.js";

/** Periods that convert exactly, in minutes or in months. */
const PERIODS = [
  { minute: 1, hour: 60, day: 24 * 60, week: 7 * 24 * 60 },
  { month: 1, year: 12, decade: 120 },
];

/** A statement with its figures as the passage's terms have them, where they are the same ones. */
export function respelt(statement: string, theirs: Term[]): string {
  const ours = termsOf(statement);
  return ours.reduceRight((text, term, i) => {
    const period = periodAt(ours, i);
    const same = [...theirs.keys()].filter((at) => period && periodAt(theirs, at) === period);
    if (same.length > 0 && same.every((at) => theirs[at].key !== term.key)) {
      const [{ text: amount, key }, { key: unit }] = theirs.slice(same[0]);
      const isPlural = key !== "1" && text[term.end] !== "-";
      return `${text.slice(0, term.start)}${amount} ${unit.replace(/s?$/, isPlural ? "s" : "")}${text.slice(ours[i + 1].end)}`;
    }
    const spellings = /^\d{2,}$/.test(term.key) ? theirs.filter(({ key }) => key === term.key) : [];
    const differs =
      spellings.length > 0 && spellings.every((other) => /\d/.test(other.text) !== /\d/.test(term.text));
    return differs ? text.slice(0, term.start) + spellings[0].text + text.slice(term.end) : text;
  }, statement);
}

/** The length of time that starts at a term, if one does. It is the same for equal ones. */
function periodAt(terms: Term[], i: number): string | undefined {
  if (!/^\d+$/.test(terms[i].key) || !terms[i + 1]) return undefined;
  const unit = terms[i + 1].key.replace(/s$/, "");
  const scale = PERIODS.findIndex((sizes) => Object.hasOwn(sizes, unit));
  return scale < 0 ? undefined : `${scale} ${Number(terms[i].key) * PERIODS[scale][unit as "day"]!}`;
}
