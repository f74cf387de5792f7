/** The shapes in which data sets hold a text, other than a string or a list of strings. */
import { isObject } from "./formats/row.js";

const LOOKS_LIKE_LIST = /^\s*\[\s*(?:["'{[][^]*["'}\]]\s*)?\]\s*$/;
const QUOTED = /'[^'\\]*(?:\\[^][^'\\]*)*'|"[^"\\]*(?:\\[^][^"\\]*)*"/g;
const ESCAPE = /\\(x[\da-f]{2}|u[\da-f]{4}|U00(?:0[\da-f]|10)[\da-f]{4}|[^])/g;
const ESCAPED: Record<string, string | undefined> = { n: "\n", r: "\r", t: "\t" };

/** A list may be damaged, but prose that only begins and ends with brackets is none. */
export function looksLikeList(cell: string): boolean {
  if (!LOOKS_LIKE_LIST.test(cell)) return false;
  const syntax = cell.replace(QUOTED, '"').trim();
  let depth = 0;
  for (const { 0: bracket, index } of syntax.matchAll(/[[\]]/g)) {
    depth += bracket === "[" ? 1 : -1;
    if (depth === 0 && index < syntax.length - 1) return false;
  }
  // In `["Hello" is a song by "Adele"]`, a word follows the first item, and no comma joins two.
  return !/^\[\s*" *\p{L}/u.test(syntax) || /["']\s*,\s*["']/.test(cell);
}

/** A table's cell holds a list as JSON, or else as Python or NumPy print a list of strings. */
export function listIn(cell: string): unknown[] | undefined {
  try {
    return JSON.parse(cell) as unknown[];
  } catch {
    if (!/^\s*\[[\s,]*\]\s*$/.test(cell.replace(QUOTED, ""))) return undefined;
    return Array.from(cell.matchAll(QUOTED), ([item]) =>
      item
        .slice(1, -1)
        .replace(ESCAPE, (_, code: string) =>
          code.length > 1 ? String.fromCodePoint(parseInt(code.slice(1), 16)) : (ESCAPED[code] ?? code),
        ),
    );
  }
}

const SPEAKER = /^(?:speaker(?:_?name|_?id)?|name|role|author|from|user|agent)$/i;
const SPOKEN = /^(?:content|text|utterance|message|value|line)$/i;

/** A list of turns as a line for each, if every one has just one speaker and one text. */
export function transcriptOf(value: unknown): string | undefined {
  if (!Array.isArray(value) || value.length === 0 || !value.every(isObject)) return undefined;
  const lines = value.map((turn) => {
    const [speakers, said] = [SPEAKER, SPOKEN].map((pattern) =>
      Object.entries(turn).flatMap(([key, part]) =>
        pattern.test(key) && (typeof part === "string" || typeof part === "number") ? String(part) : [],
      ),
    );
    return speakers.length === 1 && said.length === 1 && `${speakers[0]}: ${said[0].replace(/\s+/g, " ")}`;
  });
  return lines.every(Boolean) ? lines.join("\n") : undefined;
}

export const PANDAS_REMEDY = 'If pandas wrote it, save it with to_json(orient="records", lines=True).';
export const isColumn = (value: object): boolean => Object.keys(value).every((key) => /^\d+$/.test(key));

/** If one object seems to hold many rows: how, and the way to take them out. */
export function layoutOf(whole: Record<string, unknown>, path = ""): string | undefined {
  const entries = Object.entries(whole).filter(([name, value]) => name && value !== undefined);
  const inner = (name: string): string =>
    `${path}.${/^[a-z_]\w*$/i.test(name) ? name : JSON.stringify(name)}`;
  const [wrapper] = entries.find(([, value]) => Array.isArray(value) && isObject(value[0])) ?? [];
  if (wrapper && entries.length <= 3)
    return `The rows seem to be inside "${wrapper}". Extract them, for example with jq -c '${inner(wrapper)}[]'.`;

  const values = entries.map(([, value]) => value);
  const byId = (row: string): string =>
    `The rows seem to be keyed by their ids, such as "${entries[0][0]}". Extract them, for example with jq -c '${path && `${path} | `}to_entries[] | ${row}'.`;
  if (entries.length < 2)
    return !path && isObject(values[0]) ? layoutOf(values[0], inner(entries[0][0])) : undefined;
  if (values.every(isObject)) {
    if (values.every(isColumn)) return `It seems to hold columns, and not rows. ${PANDAS_REMEDY}`;
    if (Object.keys(values[0]).some((key) => values.every((row) => key in row)))
      return byId("{id: .key} + .value");
  }
  const areTexts = entries.every(([name, value]) => /\d/.test(name) && typeof value === "string");
  return areTexts && entries.length > 2 ? byId("{id: .key, text: .value}") : undefined;
}
