/** Reads a data set, in any of the formats, as a stream of documents. */
import { z } from "zod";
import { refuse, SumscopeError } from "../base/errors.js";
import { displayName } from "../files/bytes.js";
import { pathKind } from "../files/paths.js";
import { describePlace, type Place } from "../files/place.js";
import { type OptionRules, pickOptions, validateOptions } from "../options/validate.js";
import { callback, oneOf, text as someText } from "../options/values.js";
import { type Document, limitProblemOf, type ReadDocument } from "../record/document.js";
import type { SummaryRecord } from "../record/record.js";
import { isRunFolder, type Shard } from "../store/folder.js";
import { describeGaps, openRecords } from "../store/records.js";
import * as field from "./fields.js";
import { filesOf } from "./files.js";
import { type Format, FORMATS, targetOf } from "./formats/names.js";
import type { FieldsRow } from "./formats/row.js";
import { looksLikeRecord, recordIn } from "./records.js";
import { documentOf } from "./row-document.js";
import { readFileRows } from "./rows.js";
import { withVagueSettled } from "./vague.js";

export interface InputOptions {
  /** Names the files' format, where their extensions do not. */
  format?: Format;
  /** Explain this summary of every document. */
  summary?: string;
  /** Explain the summaries in this field. */
  summaryField?: string;
  /** Read rows as `cite` does: each must have a summary, and may have a list of sources in the place of its text. */
  toCite?: { sourcesField?: string; question?: string; questionField?: string };
  textField?: string;
  idField?: string;
  /** Carry these fields of each row through to its record. */
  keepFields?: string[];
  /** Read only the data set's first rows. It applies before `shard`, so that shards together equal one run. */
  limit?: number;
  /** Read only every `count`th row. */
  shard?: Shard;
  /** Is told what a user should know about the input, such as that its summaries go unused. */
  onNote?: (message: string) => void;
}

const SHARD = "an index and a count, where shards count from 0 (those of 4 are 0/4 to 3/4)";

export const INPUT_RULES: OptionRules<InputOptions> = {
  format: oneOf(FORMATS).given,
  summary: someText.given,
  summaryField: someText.given,
  toCite: z
    .strictObject(
      { sourcesField: someText.given, question: someText.given, questionField: someText.given },
      "an object",
    )
    .partial(),
  textField: someText.given,
  idField: someText.given,
  keepFields: z.array(z.string("a list of names"), "a list of names"),
  limit: z.int("a whole number from 1 up").min(1),
  shard: z
    .object({ index: z.int(SHARD).min(0), count: z.int(SHARD) }, SHARD)
    .refine(({ index, count }) => index < count, SHARD),
  onNote: callback,
};

/** A document that has its id, or the record of an earlier analysis. */
export type NamedInput = ReadDocument | SummaryRecord;

/** A row of the data set. `position` counts from 0 over all files, and is the id of a row that has none. */
export type DataSetRow = { position: number; place: Place } & (
  { document: NamedInput } | { id?: string; problem: string }
);

/**
 * Streams the documents of files, folders, earlier runs and `-`. A bad row goes to `onBadRow` and reading goes
 * on; without that, it throws.
 */
export async function* readDocuments(
  paths: string | string[],
  options: InputOptions & { onBadRow?: (error: SumscopeError) => void } = {},
): AsyncGenerator<NamedInput> {
  validateOptions("readDocuments", options, { ...INPUT_RULES, onBadRow: callback });
  for await (const entry of readDataSetRows(
    [paths].flat(),
    pickOptions<InputOptions>(options, INPUT_RULES),
  )) {
    if (!inShard(entry.position, options.shard)) continue;
    if ("document" in entry) {
      yield entry.document;
      continue;
    }
    const error = new SumscopeError("INVALID_DOCUMENT", `${describePlace(entry.place)}: ${entry.problem}`);
    if (!options.onBadRow) throw error;
    options.onBadRow(error);
  }
}

/** The settings of the analysis that a document comes from, if it does. */
export function earlierRecord(document: NamedInput): SummaryRecord | undefined {
  return "settings" in document ? document : document.earlier;
}

export function inShard(position: number, shard?: Shard): boolean {
  return !shard || position % shard.count === shard.index;
}

/** Refuses wrong options and missing files, which should not wait for a model to load. */
export async function checkInput(paths: string[], options: InputOptions): Promise<void> {
  const { summary, summaryField, toCite } = validateOptions("readDocuments", options, INPUT_RULES);
  if (paths.length === 0) refuse("Give the paths of the files or folders to read.");
  if (paths.filter((path) => path === "-").length > 1) refuse("Standard input can be read only once.");
  if (summary && summaryField) refuse("Give either --summary or --summary-field, not both.");
  if (toCite?.question && toCite.questionField)
    refuse("Give either --question or --question-field, not both.");
  for (const path of paths) await pathKind(path);
}

/** Every row up to the limit, good or bad, of every shard. */
export async function* readDataSetRows(paths: string[], options: InputOptions): AsyncGenerator<DataSetRow> {
  await checkInput(paths, options);
  let position = 0;
  for await (const { place, ...row } of interpretAll(paths, options)) {
    if ("problem" in row) {
      yield { position, place, problem: row.problem };
    } else {
      const document = { ...row.value, id: row.value.id ?? String(position) } as NamedInput;
      const problem = "source" in document ? undefined : problemOf(document);
      yield problem ? { position, place, id: document.id, problem } : { position, place, document };
    }
    if (++position === options.limit) return;
  }
  if (position === 0) {
    throw new SumscopeError(
      "INVALID_INPUT",
      `There are no documents in ${paths.map(displayName).join(", ")}.`,
    );
  }
}

async function* interpretAll(
  paths: string[],
  options: InputOptions,
): AsyncGenerator<field.Interpreted<Document | SummaryRecord>> {
  const { format, summary, summaryField, textField, idField, keepFields = [], toCite } = options;
  const names = [
    summaryField,
    textField,
    idField,
    toCite?.sourcesField,
    toCite?.questionField,
    ...keepFields,
  ];
  const known = field.knownNames(...names);
  const told = new Set<string>();
  function onNote(message: string): void {
    if (!told.has(message)) options.onNote?.(message);
    told.add(message);
  }

  function read(given: FieldsRow): Document | SummaryRecord {
    if (looksLikeRecord(given.fields)) return earlier(recordIn(given.fields), options);
    const row = { ...given, fields: field.withNested(given.fields, names) };
    const isFree = (name: string): boolean => !field.namedFields(row, textField ?? "").includes(name);
    const usual = (role: field.Role): string[] => field.usualFields(row.fields, role).filter(isFree);
    if (summary ?? summaryField) return documentOf(row, { ...options, onNote });
    if (!toCite) {
      const [unused] = usual("summary");
      const document = documentOf(row, { ...options, onNote });
      if (unused)
        onNote(
          `The summaries in "${unused}" go unused: the model writes its own. To explain them, add --summary-field ${unused}.`,
        );
      return document;
    }
    // Beside a model's answer, a summary or a reference may be the ideal one. To check that would pass anything.
    const usualOnes = [
      ...usual("answer"),
      ...usual("summary").filter((name) => usual("answer").length === 0 || !field.isReference(name)),
    ];
    // Data sets also keep the ideal one in "answer", and the model's in a field such as "generated_answer".
    const mayBeIdeal =
      usualOnes.length > 0 &&
      usualOnes.every((name) => /^answer$/i.test(name) || field.roleOf(name) === "summary");
    const found = [
      ...usualOnes,
      ...(mayBeIdeal ? field.modelOutputFields(row.fields, usualOnes).filter(isFree) : []),
    ];
    const remedy =
      "--summary-field, or give one with --summary. To have the model write a summary, use `explain --cite`";
    const name = field.theField(row.fields, found, "summary to check", remedy);
    const document = documentOf(row, { ...options, summaryField: name, onNote });
    onNote(`Checking the summaries in "${name}".`);
    return document;
  }

  // These are read beside their articles.
  const targets = new Set(paths.map(targetOf));
  for (const path of paths) {
    if (await isRunFolder(path)) {
      const run = await openRecords([path]);
      const gaps = describeGaps(await run.status());
      if (gaps) onNote(`The run in ${path} is not whole: ${gaps}.`);
      let item = 0;
      for await (const record of run.records()) {
        yield { place: { file: path, item: ++item }, value: earlier(record, options) };
      }
    } else if (!targets.has(path)) {
      const reading = {
        format,
        plain: "document",
        summaries: !!summaryField || (!!toCite && !summary),
        known,
        onNote,
      } as const;
      for await (const file of filesOf(path, reading)) {
        const rows = readFileRows(file, reading);
        yield* field.interpret(
          textField ? rows : withVagueSettled(rows, (name) => names.includes(name)),
          read,
        );
      }
    }
  }
}

function problemOf(document: Document): string | undefined {
  const problem = limitProblemOf(document);
  if (problem) return `The document ${problem}.`;
  // In a file, NUL characters are the sign of another encoding, such as UTF-16.
  const { text = "", sentences = [], sources = [] } = document;
  const hasNul = [text, ...sentences, ...sources.map((source) => source.text)].some((part) =>
    part.includes("\0"),
  );
  return hasNul ? "The text holds NUL characters, so it is not UTF-8 prose." : undefined;
}

/** A record brings its summary along, unless another is given. */
function earlier(
  record: SummaryRecord,
  { summary, summaryField, toCite }: InputOptions,
): Document | SummaryRecord {
  if (toCite?.questionField)
    refuse("Records hold no question. Give the data set itself, or one question with --question.");
  if (summaryField && record.summary.generated) {
    const message = `Records hold only the model's summaries. To explain "${summaryField}", give the data set itself.`;
    throw new SumscopeError("INVALID_OPTION", message);
  }
  const document =
    summary === undefined ? record : { id: record.id, text: record.source.text, summary, earlier: record };
  return toCite?.question ? { ...document, question: toCite.question } : document;
}
