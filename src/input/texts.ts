/** Reads one field of a corpus, for the studies that need no model. */
import { SumscopeError } from "../base/errors.js";
import { displayName } from "../files/bytes.js";
import { pathKind } from "../files/paths.js";
import { describePlace } from "../files/place.js";
import { type OptionRules, validateOptions } from "../options/validate.js";
import { callback, oneOf, text as someText } from "../options/values.js";
import {
  articleIn,
  interpret,
  knownNames,
  namedFields,
  type Role,
  textFields,
  theField,
  usualFields,
  withNested,
} from "./fields.js";
import { filesOf } from "./files.js";
import type { FieldsRow, FileRow } from "./formats/row.js";
import { looksLikeRecord, recordIn } from "./records.js";
import { readFileRows } from "./rows.js";
import { LOOK_AHEAD, withVagueSettled } from "./vague.js";

export interface CorpusText {
  /** The row's own id, or else where it is, such as `corpus.txt, line 3`. */
  id: string;
  text: string;
}

export interface TextOptions {
  /** The field to read. */
  field?: string;
  /** Without a `field`: which of the usual ones to read where a row has both. Default `text`. */
  prefer?: "text" | "summary";
  /** Is told what a user should know, such as which files of a folder were passed over. */
  onNote?: (message: string) => void;
  /** Is told of a row that cannot be read, and reading goes on. Without it, such a row throws. */
  onBadRow?: (error: SumscopeError) => void;
}

const TEXT_RULES: OptionRules<TextOptions> = {
  field: someText.given,
  prefer: oneOf(["text", "summary"]).given,
  onNote: callback,
  onBadRow: callback,
};

/**
 * Streams the texts of a file, a folder or `-`, but no blank ones. A plain text file holds one a line, unless
 * it is one of a folder's.
 */
export async function* readTexts(path: string, options: TextOptions = {}): AsyncGenerator<CorpusText> {
  yield* streamTexts(path, validateOptions("readTexts", options, TEXT_RULES));
}

const has = (row: FileRow, role: Role): boolean =>
  "fields" in row && usualFields(row.fields, role).length > 0;

/** Does the work of `readTexts`. Its messages name `flag` as the way to pick a field. */
export async function* streamTexts(
  path: string,
  options: TextOptions,
  flag = "--corpus-field",
): AsyncGenerator<CorpusText> {
  const { field, prefer = "text", onBadRow, onNote } = options;
  const roles: Role[] = prefer === "text" ? ["text", "summary"] : ["summary", "text"];
  const summaries = field ? usualFields({ [field]: "" }, "summary").length > 0 : prefer === "summary";

  /** It is one for a whole file, or a missing summary would have its article counted in its place. */
  let role: Role | undefined;
  function usualIn(row: FieldsRow): string[] {
    const { fields, place } = row;
    if (role !== prefer && has(row, prefer)) {
      const cause = `It has a ${prefer} field, which the file's first ${LOOK_AHEAD} rows lack`;
      throw new SumscopeError(
        "INVALID_INPUT",
        `${describePlace(place)}: ${cause}. Name the field to read with ${flag}.`,
      );
    }
    return role === "text" ? textFields(row) : role ? usualFields(fields, role) : [];
  }

  /** Holds back the first rows until one has the preferred field. Only if none has it is the other field read. */
  async function* withRoleSettled(rows: AsyncGenerator<FileRow>): AsyncGenerator<FileRow> {
    const held: FileRow[] = [];
    for (let next; held.length < LOOK_AHEAD && !(next = await rows.next()).done;)
      if (held.push(next.value) && has(next.value, prefer)) break;
    role = roles.find((one) => held.some((row) => has(row, one)));
    const example = held.find((row) => role && has(row, role));
    if (
      role !== prefer &&
      example &&
      "fields" in example &&
      !example.unnamed &&
      !looksLikeRecord(example.fields)
    ) {
      const [name] = usualFields(example.fields, role!);
      onNote?.(`${displayName(example.place.file)} has no ${prefer} field, so "${name}" is read.`);
    }
    try {
      yield* held;
      yield* rows;
    } finally {
      await rows.return(undefined);
    }
  }

  function read(given: FieldsRow): CorpusText {
    const row = { ...given, fields: withNested(given.fields, [field]) };
    const { fields, place } = row;
    if (looksLikeRecord(fields)) {
      const { id, source, summary } = recordIn(fields);
      return { id, text: summaries ? summary.text : source.text };
    }
    const own = fields[usualFields(fields, "id")[0]];
    const id = typeof own === "string" || typeof own === "number" || typeof own === "bigint" ? `${own}` : "";
    // Plain text has one field, whatever the other corpora call theirs.
    const candidates =
      row.unnamed && "text" in fields ? ["text"] : field ? namedFields(row, field) : usualIn(row);
    const text = articleIn(fields, theField(fields, candidates, field ? `field "${field}"` : "text", flag));
    return { id: id || describePlace(place), text: typeof text === "string" ? text : text.join(" ") };
  }

  const plain = (await pathKind(path)) === "folder" ? "document" : "lines";
  for await (const file of filesOf(path, { onNote })) {
    const rows = readFileRows(file, { plain, summaries, known: knownNames(field), onNote });
    for await (const row of interpret(
      field ? rows : withRoleSettled(withVagueSettled(rows, () => false)),
      read,
    )) {
      if ("value" in row) {
        if (/\S/.test(row.value.text)) yield row.value;
        continue;
      }
      const error = new SumscopeError("INVALID_INPUT", `${describePlace(row.place)}: ${row.problem}`);
      if (!onBadRow) throw error;
      onBadRow(error);
    }
  }
}
