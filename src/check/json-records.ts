/** Finds the records of a text in JSON, so that each record can be one unit of evidence. */
import type { Span } from "../text/span.js";

/** A longer object is too much for one passage, so the objects inside it are the records. */
const MAX_RECORD_CHARACTERS = 1500;

/** Whether the text is one JSON object, or one list that holds text or objects. */
export function isJson(text: string): boolean {
  if (!/^\s*(?:\{|\[\s*["{[])/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Returns the objects that are items of a list or lines of JSON Lines, in order. Other text has none. */
export function jsonRecordsOf(text: string): Span[] {
  if (!isJson(text) && !isJson(text.trimStart().split("\n", 1)[0])) return [];
  const records: Span[] = [];
  const open: { bracket: string; start: number; holdsList: boolean }[] = [];
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]/g)) {
    if (token === "{" || token === "[") open.push({ bracket: token, start: index, holdsList: false });
    if (token !== "}" && token !== "]") continue;
    const { start, holdsList } = open.pop() ?? { start: index, holdsList: true };
    const parent = open.at(-1);
    // An outermost object that only wraps a list of records, as in {"orders": [...]}, is not a record itself.
    const isRecord = token === "}" && index - start < MAX_RECORD_CHARACTERS && !holdsList;
    if (isRecord && parent?.bracket === "[") open[0].holdsList = true;
    if (!isRecord) continue;
    while (records.length > 0 && records.at(-1)!.start > start) records.pop();
    records.push({ start, end: index + 1 });
  }
  return records;
}

/** Returns a record as the judge reads it, such as "id: A-10, status: shipped." */
export function recordReading(record: string): string {
  const plain = record.replace(/"([^"\\]*(?:\\.[^"\\]*)*)"|[[\]{}]/g, (_, content: string = "") =>
    content.replace(/\\[nrt]/g, " ").replace(/\\(["\\/])/g, "$1"),
  );
  return `${plain.replace(/\s+/g, " ").trim()}.`;
}
