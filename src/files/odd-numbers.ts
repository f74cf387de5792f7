/** JSON as Python and databases write it has numbers that JavaScript cannot read: NaN, and ids of many digits. */
import { MAX_ROW_BYTES, TOO_LONG } from "./bytes.js";

/** A string, which stays, or such a number. */
const STRING_OR_ODD =
  /"[^"\\]*(?:\\.[^"\\]*)*(?<closed>")?|(?<odd>NaN|-?Infinity)|(?<![\d.eE+-])(?<long>-?\d{16,})(?![\d.eE])/g;

/** NaN and Infinity become null, and a long number a string. */
export function withPlainNumbers(json: string): string {
  if (!/NaN|Infinity|(?<![\d.])\d{16}/.test(json)) return json;
  return json.replace(STRING_OR_ODD, (whole, _, odd, long) => (odd ? "null" : long ? `"${whole}"` : whole));
}

/** The same for a text in pieces. They are cut anew after a comma or a blank, which no number or escape reaches across. */
export async function* piecesWithPlainNumbers(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let held = "";
  /** A quote, if the text so far ends inside a string. */
  let opening = "";
  function mended(text: string): string {
    const plain = withPlainNumbers(opening + text).slice(opening.length);
    const last = [...(opening + text).matchAll(STRING_OR_ODD)].at(-1);
    opening = last?.[0].startsWith('"') && !last.groups!.closed ? '"' : "";
    return plain;
  }
  for await (const piece of pieces) {
    const cut = Math.max(piece.lastIndexOf(","), piece.lastIndexOf(" ")) + 1;
    if (cut > 0) yield mended(held + piece.slice(0, cut));
    held = cut > 0 ? piece.slice(cut) : held + piece;
    if (held.length > MAX_ROW_BYTES) throw new Error(TOO_LONG);
  }
  yield mended(held);
}
