/** A name such as `source` may mean the article or its publisher. Which it is, is settled once for a file. */
import { isVague, roleOf, usualFields } from "./fields.js";
import type { Fields, FieldsRow, FileRow } from "./formats/row.js";

/** So many of a file's first rows may settle what its fields mean. */
export const LOOK_AHEAD = 50;
/** A text of so many words is taken for an article, whatever stands beside it. */
const ARTICLE_WORDS = 30;

/** Holds back a file's first rows until one shows where the articles are. Nearly always the first one does. */
export async function* withVagueSettled(
  rows: AsyncIterable<FileRow>,
  isNamed: (name: string) => boolean,
): AsyncGenerator<FileRow> {
  let held: FileRow[] | undefined = [];
  let vague: FieldsRow["vague"];
  const release = (some: FileRow[]): FileRow[] =>
    some.map((row) => ("fields" in row ? { ...row, vague } : row));

  for await (const row of rows) {
    if (!held) {
      yield* release([row]);
      continue;
    }
    held.push(row);
    const [name] = "fields" in row ? usualFields(row.fields, "text") : [];
    let isSettled = held.length === LOOK_AHEAD;
    if ("fields" in row && name !== undefined) {
      const words = wordsIn(row.fields[name], ARTICLE_WORDS);
      const isSure =
        !isVague(name) || row.unnamed || words === ARTICLE_WORDS || typeof row.fields[name] === "object";
      const rivals = isSure ? [] : [...(vague?.rivals ?? []), ...longerFields(row.fields, words, isNamed)];
      vague = isVague(name) ? { name, rivals: [...new Set(rivals)] } : undefined;
      isSettled ||= Boolean(isSure);
    }
    if (!isSettled) continue;
    yield* release(held);
    held = undefined;
  }
  yield* release(held ?? []);
}

/** The fields with no other use that hold far more than so many words. */
function longerFields(fields: Fields, words: number, isNamed: (name: string) => boolean): string[] {
  const least = Math.max(5, 3 * words);
  return Object.keys(fields).filter((name) => {
    const isTaken = isNamed(name) || ["text", "summary", "id"].includes(roleOf(name) ?? "");
    return !isTaken && wordsIn(fields[name], least) === least;
  });
}

function wordsIn(value: unknown, most: number): number {
  return typeof value === "string" ? value.trim().split(/\s+/, most).length : 0;
}
