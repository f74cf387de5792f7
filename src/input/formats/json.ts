import { JSONParser } from "@streamparser/json";
import { messageOf } from "../../base/errors.js";
import {
  type Bytes,
  isBlank,
  linesOf,
  MAX_ROW_BYTES,
  peekBytes,
  decodeText,
  TOO_LONG,
} from "../../files/bytes.js";
import type { Place } from "../../files/place.js";
import { piecesWithPlainNumbers, withPlainNumbers } from "../../files/odd-numbers.js";
import { damaged, isObject, type FileRow } from "./row.js";

const TWO_LINES = /\S[ \t]*[\r\n]\s*\S/;
const ARRAY = /^\s*\[\s*([{\]"]|$)/;
/** Its second line starts with a key, where that of JSON Lines starts with a brace. */
const SPREAD_OBJECT = /^\s*\{.*[\r\n]\s*"/;

/** Files named `.json` hold JSON Lines as often as an array, so the content decides. */
export async function* jsonRows(file: string, stream: Bytes): AsyncGenerator<FileRow> {
  const [head, bytes] = await peekBytes(stream, (head) => TWO_LINES.test(head));
  if (ARRAY.test(head)) yield* values(file, bytes, "$.*");
  else if (SPREAD_OBJECT.test(head)) yield* values(file, bytes, "$");
  else yield* jsonLines(file, bytes);
}

async function* jsonLines(file: string, bytes: Bytes): AsyncGenerator<FileRow> {
  for await (const line of linesOf(bytes)) {
    if (line.problem) yield damaged(file, line);
    else if (!isBlank(line)) yield parsed({ file, line: line.number }, line.text);
  }
}

function parsed(place: Place, text: string): FileRow {
  try {
    return rowOf(place, JSON.parse(withPlainNumbers(text)));
  } catch (error) {
    return { place, problem: `The line is not JSON (${messageOf(error)}).` };
  }
}

/** Streams the items of an array (`$.*`), or objects that are spread over several lines (`$`). */
async function* values(file: string, bytes: Bytes, path: "$.*" | "$"): AsyncGenerator<FileRow> {
  const parser = new JSONParser({ paths: [path], keepStack: false, separator: "" });
  const rows: FileRow[] = [];
  let [item, held] = [0, 0];
  parser.onValue = ({ value }) => {
    rows.push(rowOf({ file, item: ++item }, value));
    held = 0;
  };
  try {
    for await (const text of piecesWithPlainNumbers(decodeText(bytes))) {
      if ((held += text.length) > MAX_ROW_BYTES) throw new Error(TOO_LONG);
      parser.write(text);
      yield* rows.splice(0);
    }
    if (!parser.isEnded) parser.end();
  } catch (error) {
    if (error instanceof Error && "code" in error) throw error;
    throw new Error(`The JSON breaks off at item ${item + 1} (${messageOf(error)}).`, { cause: error });
  }
}

function rowOf(place: Place, value: unknown): FileRow {
  if (typeof value === "string")
    return { place, problem: 'The row is a bare string. Write each as {"text": "..."}.' };
  return isObject(value)
    ? { place, fields: value }
    : { place, problem: 'The row is not an object such as {"text": "..."}.' };
}
