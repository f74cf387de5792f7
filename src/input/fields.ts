/** Finds the text, the id and the summary among a row's fields, by the names that data sets give them. */
import { SumscopeError } from "../base/errors.js";
import { describePlace, type Place } from "../files/place.js";
import { type NamedText, sourceSchema } from "../record/sources.js";
import { type Fields, type FieldsRow, isObject, type FileRow } from "./formats/row.js";
import { isColumn, layoutOf, listIn, looksLikeList, PANDAS_REMEDY, transcriptOf } from "./shapes.js";

/** A later group counts only where no earlier one is present: beside "text", "source" names a publisher. */
const USUAL = {
  text: [
    ["text", "article", "document", "sentences"],
    ["articletext", "articlesentences", "sourcetext", "inputtext", "fulltext", "maintext", "body", "content"],
    ["story", "dialogue", "doc", "src", "input"],
    ["source"],
  ],
  summary: [
    ["summary", "highlights"],
    ["target", "abstract", "reference", "tgt"],
  ],
  // Only `cite` looks for these three.
  question: [["question"], ["query", "userinput"]],
  answer: [["answer", "response", "actualoutput", "generatedsummary", "prediction", "completion", "output"]],
  sources: [
    [
      "sources",
      "contexts",
      "retrievedcontexts",
      "retrievalcontext",
      "sourcedocuments",
      "sourcenodes",
      "passages",
      "documents",
      "chunks",
    ],
    ["context"],
  ],
  id: [["id"], ["docid", "documentid", "articleid", "bbcid", "guid", "uid"]],
};

const OUTPUT_NAME =
  /(?:answer|response|output|prediction|completion|generation|summary)s?$|^(?:generated|predicted|pred$)|(?:generated|predicted|pred)$/;
const REFERENCE_NAME = /reference|^ref|gold|expected|truth|true|correct|ideal|target|human/;

export type Role = keyof typeof USUAL;

const MEANINGS = new Map(
  Object.entries(USUAL).flatMap(([role, groups]) =>
    groups.flatMap((names, rank) => names.map((name) => [name, { role: role as Role, rank }] as const)),
  ),
);

/** What is wrong with one row. `structural` faults are likely to be those of every row in the file. */
export class RowFault extends Error {
  constructor(
    message: string,
    readonly structural = false,
  ) {
    super(message);
  }
}

const plainly = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");
const quotedNames = (names: string[], joint: string): string => names.map((name) => `"${name}"`).join(joint);

/** Tells whether a name is a usual one, or one of those given. */
export function knownNames(...given: (string | undefined)[]): (name: string) => boolean {
  const names = given.flatMap((name) => (name ? [name, name.split(".")[0]].map(plainly) : []));
  return (name) => MEANINGS.has(plainly(name)) || names.includes(plainly(name));
}

/** The fields that go by the best of a role's usual names. A null one yields to its equals, as does Mongo's `_id`. */
export function usualFields(fields: Fields, role: Role): string[] {
  const ranked = Object.keys(fields).flatMap((name) => {
    const usual = MEANINGS.get(name) ?? MEANINGS.get(plainly(name));
    if (usual?.role !== role || fields[name] === undefined) return [];
    return { name, rank: usual.rank + (fields[name] === null ? 0.5 : 0) + (name.startsWith("_") ? 0.25 : 0) };
  });
  return ranked.filter(({ rank }) => ranked.every((other) => rank <= other.rank)).map(({ name }) => name);
}

/** The fields that a user may mean by `name`. */
export function namedFields(row: { fields: Fields; unnamed?: true }, name: string): string[] {
  if (Object.hasOwn(row.fields, name)) return [name];
  const found = Object.keys(row.fields).filter((other) => plainly(other) === plainly(name));
  if (found.length > 0 || !row.unnamed) return found;
  const role = roleOf(name);
  return role ? usualFields(row.fields, role) : [];
}

/** The fields, and those within them that a name such as `doc.text` reaches. Through a list, it reaches into each item. */
export function withNested(fields: Fields, names: (string | undefined)[]): Fields {
  const nested = names.flatMap((name) => {
    if (!name?.includes(".") || Object.hasOwn(fields, name)) return [];
    const value = name.split(".").reduce(nestedValue, fields);
    return value === undefined ? [] : [[name, value] as const];
  });
  return nested.length > 0 ? { ...fields, ...Object.fromEntries(nested) } : fields;
}

function nestedValue(part: unknown, key: string): unknown {
  if (!Array.isArray(part) || key in part) return (Object(part) as Fields)[key];
  const items = part.map((item) => (Object(item) as Fields)[key]);
  return items.some((item) => item !== undefined) ? items : undefined;
}

export function roleOf(name: string): Role | undefined {
  return MEANINGS.get(plainly(name))?.role;
}

/** Whether a usual name often means something else, as `source` may name a publisher. */
export function isVague(name: string): boolean {
  return MEANINGS.get(plainly(name))!.rank >= 2;
}

/** Whether a summary's usual name says that it is the ideal one. */
export function isReference(name: string): boolean {
  return plainly(name) !== "summary";
}

/** The fields that could hold a row's article. A vague name counts only where it does for the whole file. */
export function textFields({ fields, vague }: FieldsRow): string[] {
  const usual = usualFields(fields, "text");
  if (!usual.some(isVague)) return usual;
  return vague && usual.includes(vague.name) ? [...usual, ...vague.rivals] : [];
}

/** The one field among the candidates. `flag` is how a user settles a doubt. */
export function theField(fields: Fields, candidates: string[], wanted: string, flag: string): string {
  if (candidates.length === 1) return candidates[0];
  const names = Object.keys(fields).filter((name) => name && fields[name] !== undefined);
  const layout = candidates.length === 0 && layoutOf(fields);
  if (layout) throw new RowFault(layout, true);
  const doubt =
    candidates.length > 1
      ? `The fields ${quotedNames(candidates, " and ")} could each be the ${wanted}.`
      : `There is no ${wanted} among the fields (${quotedNames(names, ", ").slice(0, 200)}).`;
  throw new RowFault(`${doubt} Name one with ${flag}.`, true);
}

/** A field's value, with a list that is written into a table's cell taken out. */
function valueIn(fields: Fields, name: string): unknown {
  const value = fields[name];
  const isBroken = typeof value === "string" && /sentences$/i.test(name) && /^\s*\[/.test(value);
  if (typeof value !== "string" || !(isBroken || looksLikeList(value))) return value;
  const list = listIn(value);
  if (list) return list;
  throw new RowFault(
    `The field "${name}" is not a JSON list such as ["One.", "Two."]. Write it with json.dumps.`,
  );
}

/** A field's text, or its list of sentences. */
export function textIn(fields: Fields, name: string): string | string[] {
  const value = valueIn(fields, name) ?? "";
  if (typeof value === "string") return value;
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return value;
  if (Array.isArray(value) && value.every(Array.isArray)) {
    const remedy = `Join each, as with jq -c '.${name} |= map(join(" "))'.`;
    throw new RowFault(`The field "${name}" holds a list of lists. ${remedy}`, true);
  }
  const inner: unknown = Array.isArray(value) ? value[0] : value;
  if (!isObject(inner)) throw new RowFault(`The field "${name}" holds neither text nor a list of sentences.`);
  const length = (key: string): number => (typeof inner[key] === "string" ? inner[key].length : 0);
  const [longest] = Object.keys(inner).sort((a, b) => length(b) - length(a));
  const remedy = isColumn(inner) ? PANDAS_REMEDY : `Name a field within it, such as "${name}.${longest}".`;
  const shape = inner === value ? "an object" : "a list of objects";
  throw new RowFault(`The field "${name}" holds ${shape}, not text. ${remedy}`, true);
}

/** An article may also be a list of turns. */
export function articleIn(fields: Fields, name: string): string | string[] {
  return transcriptOf(valueIn(fields, name)) ?? textIn(fields, name);
}

/** A list of texts, or of objects that each have one, as LangChain's and LlamaIndex's have. */
export function sourcesIn(fields: Fields, name: string): NamedText[] {
  return [valueIn(fields, name) ?? []].flat().map((item: unknown, place) => {
    const { data } = sourceSchema.safeParse(isObject(item) ? withFixedNames(item) : item);
    if (data) return data;
    throw new RowFault(`Item ${place} of "${name}" is neither a text nor an object with a "text".`, true);
  });
}

/** In a file, a source's id and text may go by any of their usual names. */
function withFixedNames(source: Fields): Fields {
  // LlamaIndex wraps each source in `node`, and gives the pieces of one node the same id.
  if (isObject(source.node)) return { ...withFixedNames(source.node), id: undefined };
  const text = usualFields(source, "text").find(
    (key) => typeof source[key] === "string" && !/^source$/i.test(key),
  );
  const [id] = usualFields(source, "id");
  const title = ["string", "number"].includes(typeof source.title) ? String(source.title) : undefined;
  return { ...source, id: id && idIn(source, id), title, text: text && source[text] };
}

/** Returns the fields, other than those given, whose names say that they hold what a model wrote, such as "generated_answer". */
export function modelOutputFields(fields: Fields, besides: string[]): string[] {
  return Object.keys(fields).filter(
    (name) =>
      !besides.includes(name) &&
      typeof fields[name] === "string" &&
      OUTPUT_NAME.test(plainly(name)) &&
      !REFERENCE_NAME.test(plainly(name)),
  );
}

/** A field to carry through as it is. A list or an object is carried as JSON, and a missing one as null. */
export function keptIn(row: { fields: Fields }, name: string): string | number | boolean | null {
  const found = namedFields(row, name);
  if (found.length === 0) return null;
  const value = row.fields[theField(row.fields, found, `field "${name}"`, "--keep-field")] ?? null;
  if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
  if (typeof value === "number") return Number.isFinite(value) ? value : null;
  if (typeof value === "bigint") return String(value);
  return JSON.stringify(value, (_, part: unknown) => (typeof part === "bigint" ? String(part) : part));
}

/** The row's id, unless it is left blank. */
export function idIn(fields: Fields, name: string): string | undefined {
  const given = fields[name] ?? "";
  const value = isObject(given) ? given.$oid : given; // as mongoexport writes one
  if (typeof value === "string") return value.trim() || undefined;
  if (typeof value === "bigint") return value.toString();
  if (typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value.toString();
  throw new RowFault(`The id in "${name}" must be text, or a number of at most 15 digits.`);
}

export type Interpreted<T> = { place: Place } & ({ value: T } | { problem: string });

const MOST_HELD_ROWS = 50;

/**
 * Reads a value from each row of a file. If none of the first rows has the fields for it, the fault is the
 * file's or a flag's, and one error serves better than one for each row.
 */
export async function* interpret<T>(
  rows: AsyncIterable<FileRow>,
  read: (row: FieldsRow) => T,
): AsyncGenerator<Interpreted<T>> {
  let held: { place: Place; problem: string; structural?: boolean }[] | undefined = [];
  const refusal = ({ place, problem }: { place: Place; problem: string }): SumscopeError =>
    new SumscopeError("INVALID_INPUT", `${describePlace(place)}: ${problem}`);

  for await (const row of rows) {
    const result = "problem" in row ? row : attempt(row.place, () => read(row));
    if (held && "problem" in result && ("problem" in row || "structural" in result)) {
      if (held.push(result) === MOST_HELD_ROWS) throw refusal(held.find((row) => row.structural) ?? held[0]);
      continue;
    }
    if (held) yield* held;
    held = undefined;
    yield result;
  }
  // One damaged file among a folder's is only a bad row.
  const fault = held?.find((row) => row.structural) ?? (held && held.length > 1 ? held[0] : undefined);
  if (fault) throw refusal(fault);
  yield* held ?? [];
}

function attempt<T>(place: Place, read: () => T): Interpreted<T> & { structural?: true } {
  try {
    return { place, value: read() };
  } catch (error) {
    if (!(error instanceof RowFault)) throw error;
    return { place, problem: error.message, ...(error.structural && { structural: true }) };
  }
}
