import { type Line, NOT_UTF8 } from "../../files/bytes.js";
import type { Place } from "../../files/place.js";

export type Fields = Record<string, unknown>;

export const isObject = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Tells whether a column's name is one that the caller looks for. */
export type Known = (name: string) => boolean;

/** What every format is read into: named fields, or the reason that there are none. */
export type FileRow = FieldsRow | { place: Place; problem: string };

export interface FieldsRow {
  place: Place;
  fields: Fields;
  /** The file has no names for its fields, so any of the usual ones picks them. */
  unnamed?: true;
  /** If its file's articles seem to be under a vague name: that name, and those of the fields that are far longer. */
  vague?: { name: string; rivals: string[] };
}

/** A damaged line is one bad row. A file that starts with one is in another encoding altogether. */
export function damaged(file: string, { number, problem = "" }: Line): FileRow {
  if (number === 1 && problem === NOT_UTF8) throw new Error(problem);
  return { place: { file, line: number }, problem };
}
