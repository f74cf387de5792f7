/** Where a scraped text has lost the space after a stop, as in "Leeds.She". */

/** Footnotes and citations that follow a stop: [1], [^1], [2, 5], (3), or raised. */
export const NOTE_MARKS =
  /(?:\[\^?\w{1,3}(?:[,;–-] ?\d{1,3}){0,9}\]|\(\d{1,3}(?:[,–-]\d{1,3}){0,9}\)|[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹˒,⁻–-]{0,19})/u;

const STOP_OR_QUOTE = new RegExp(
  `(?<stop>[.!?])(?<closers>["'’”»)\\]]{0,3})(?<notes>${NOTE_MARKS.source}{0,9})(?=["'‘“«(]?\\p{Lu})|["']`,
  "gu",
);

/** What follows a dot within a name: "Amazon.Com", "Node.Js", "report.PDF". */
const SUFFIX =
  /^(?:com|net|org|gov|edu|co|io|ai|uk|js|exe|pdf|docx?|txt|csv|jpe?g|png|html?|sc|eng|phil)(?!\p{L})/iu;
/** What a program's names begin with. */
const NAMESPACE = /(?:^|\P{L})(?:System|Console|Math|Object|Array|String|Microsoft|os|java)$/u;
const ADDRESS = /:\/\/|^www\.|[@\\=_]|\p{L}\/\S*\.\S|\p{Ll}\.\p{Ll}+\.\p{Lu}/u;
/** No rule looks further to a side. */
const REACH = 40;

/** The places to cut, ascending. Whether a sentence ends there is then judged as if the space were there. */
export function gluedPlaces(text: string): number[] {
  const places: number[] = [];
  // A straight quotation mark after a stop ends this sentence if a quotation is open, and else begins the next.
  const open = new Set<string>();
  for (const { 0: found, index, groups } of text.matchAll(STOP_OR_QUOTE)) {
    const { stop, closers, notes } = groups!;
    const end = index + found.length;
    if (!stop) {
      if (!/[\p{L}\p{N}]/u.test(text[end] ?? "")) open.delete(found);
      else if (!/[\p{L}\p{N}]/u.test(text[index - 1] ?? "")) open.add(found);
      continue;
    }
    const opening = [...closers].map((mark) => /["']/.test(mark) && !open.delete(mark)).indexOf(true);
    const place = opening < 0 || notes ? end : index + 1 + opening;
    for (const mark of text.slice(place, end)) open.add(mark);
    if (!joinsOneName(text, index, place)) places.push(place);
  }
  return places;
}

function joinsOneName(text: string, stop: number, place: number): boolean {
  const before = text
    .slice(Math.max(0, stop - REACH), stop)
    .split(/\s/)
    .at(-1)!;
  const [after] = text.slice(place, place + REACH).split(/\s/);
  if (ADDRESS.test(before + text.slice(stop, place) + after)) return true;
  if (text.slice(stop, place) !== "." || !/^\p{L}/u.test(after)) return false;
  // Initials and degrees, such as "U.S.A" and "Ph.D", but not "late.I left".
  if (/^\p{Lu}(?!\p{L})/u.test(after)) return !(/^[AI](?![.\d])/.test(after) && /\p{Ll}{2}$/u.test(before));
  const isCall = /^(?!Ma?c)\p{Lu}\p{Ll}+\p{Lu}|^\p{L}+\(/u.test(after);
  return (
    before === "" ||
    isCall ||
    SUFFIX.test(after) ||
    (NAMESPACE.test(before) && !/^(?:The|It|This)$/.test(after))
  );
}
