import { pipeline } from "node:stream";
import { parse as parser } from "csv-parse";
import { parse } from "csv-parse/sync";
import { type Bytes, MAX_ROW_BYTES, peekBytes, decodeText, TOO_LONG } from "../../files/bytes.js";
import type { Known, FileRow } from "./row.js";

const SEPARATORS = [",", "\t", ";", "|"];
const MOST_TITLE_LINES = 30;

interface Header {
  line: number;
  delimiter: string;
  names: string[];
}

/** CSV and TSV. The header is found by its names, which also settles the separator and skips any title. */
export async function* csvRows(
  file: string,
  stream: Bytes,
  usual: string,
  { known, onNote }: { known: Known; onNote?: (message: string) => void },
): AsyncGenerator<FileRow> {
  const [head, bytes] = await peekBytes(stream, (head) => head.split("\n").length > MOST_TITLE_LINES);
  const header = findHeader(head, usual, known);
  const { delimiter, names } = header;
  let unfinished: string | undefined;
  const records = parser({
    ...dialect(delimiter),
    record_delimiter: "\n",
    raw: true,
    // Most TSV is written without quoting, and articles are full of quotation marks.
    relax_quotes: true,
    relax_column_count: true,
    max_record_size: MAX_ROW_BYTES,
    skip_records_with_error: true,
    on_skip(error) {
      unfinished = error?.code;
      if (unfinished === "CSV_MAX_RECORD_SIZE") records.destroy(new Error(TOO_LONG));
    },
  });
  pipeline(afterLines(decodeText(bytes), header.line), records, () => {});

  const repeated = names.find((name, i) => known(name) && names.indexOf(name) < i);
  if (repeated) throw new Error(`Two columns are named "${repeated}". Rename one.`);

  let line = header.line + 1;
  for await (const { record, raw } of records as AsyncIterable<{ record: string[]; raw: string }>) {
    const place = { file, line };
    const rawLines = raw.replace(/\n$/, "").split("\n");
    const lines = rawLines.length;
    line += lines;
    const filled = record.findLastIndex((cell) => /\S/.test(cell)) + 1;
    if (filled === 0 || (names.length > 1 && names.every((name, i) => name === record[i]?.trim()))) continue;

    if (lines > 1 && !wellQuoted(raw, delimiter)) {
      yield { place, problem: `A stray quotation mark joins lines ${place.line} to ${line - 1}. ${QUOTING}` };
    } else if (filled > names.length || record.length < names.length) {
      yield { place, problem: `The row has ${record.length} cells, but the header has ${names.length}.` };
    } else {
      if (
        lines > 1 &&
        names.length > 1 &&
        rawLines.every((text) => text.split(delimiter).length === names.length)
      )
        onNote?.(
          `${file}: quotation marks make one row of lines ${place.line} to ${line - 1}, which each look like a row. ${QUOTING}`,
        );
      yield { place, fields: Object.fromEntries(names.map((name, i) => [name, record[i]])) };
    }
  }
  if (unfinished) {
    const problem = `A quotation mark is never closed, so the rest of the file is unread. ${QUOTING}`;
    yield { place: { file, line }, problem };
  }
}

const QUOTING = "Put such a cell in quotation marks, and double any quotation marks inside the cell.";

/** Of the first lines, split in each way, the one with most known names. Failing that, the first line. */
function findHeader(head: string, usual: string, known: Known): Header {
  const candidates = head
    .split(/\r\n?|\n/, MOST_TITLE_LINES)
    .flatMap((text, i) =>
      [usual, ...SEPARATORS].map((delimiter) => ({ line: i + 1, delimiter, names: cells(text, delimiter) })),
    )
    .filter(({ names }) => names.length > 0);
  const score = ({ names }: Header): number => names.filter(known).length;
  return candidates.reduce(
    (best, next) => (score(next) > score(best) ? next : best),
    candidates[0] ?? { line: 0, delimiter: usual, names: [] },
  );
}

/** People type a space after a comma. Trimming would swallow a TSV's empty cells, though. */
function dialect(delimiter: string): { delimiter: string; ltrim: boolean } {
  return { delimiter, ltrim: delimiter !== "\t" };
}

function cells(line: string, delimiter: string): string[] {
  const [record = []] = parse(line, {
    ...dialect(delimiter),
    relax_quotes: true,
    skip_records_with_error: true,
  });
  const names = record.map((name) => name.trim());
  return names.slice(0, names.findLastIndex(Boolean) + 1);
}

function wellQuoted(raw: string, delimiter: string): boolean {
  try {
    parse(raw, dialect(delimiter));
    return true;
  } catch {
    return false;
  }
}

async function* afterLines(pieces: AsyncIterable<string>, count: number): AsyncGenerator<string> {
  for await (const text of pieces) {
    let start = 0;
    while (count > 0 && (start = text.indexOf("\n", start) + 1) > 0) count--;
    if (count === 0) yield text.slice(start);
  }
}
