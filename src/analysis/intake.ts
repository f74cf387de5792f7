/** Checks what a caller hands in, and puts documents and stored records into one form. */
import { distance } from "fastest-levenshtein";
import { z } from "zod";
import { type Document, MARK_FLOOD, MAX_DOCUMENT_CHARACTERS } from "../record/document.js";
import { firstIssue, SumscopeError } from "../base/errors.js";
import { fieldsSchema, recordSchema, type SummaryRecord } from "../record/record.js";
import { clean, joinSentences, type SplitText, splitText } from "../text/source.js";
import { keptSplit } from "./reuse.js";

export type Input = Document | SummaryRecord;

export interface Intake {
  id: string;
  source: SplitText;
  /** As it was given. */
  summary?: string;
  fields?: SummaryRecord["fields"];
  /** The stored record that this came from, if its summary is that record's. */
  earlier?: SummaryRecord;
}

const documentSchema = z.object({
  id: z.union([z.string(), z.number()]).nullish(),
  text: z.string().nullish(),
  sentences: z.array(z.string()).nullish(),
  summary: z.string().nullish(),
  fields: fieldsSchema.optional().catch(undefined),
});

export function reject(id: string, cause: string): never {
  throw new SumscopeError("INVALID_DOCUMENT", `Document "${id}" ${cause}.`);
}

/** Other fields are ignored, but this one's loss would have the model write a summary of its own. */
function misspellsSummary(field: string): boolean {
  return !field.startsWith("summary") && distance(field.toLowerCase(), "summary") <= 2;
}

/** `fallbackId` names a document that has no id. */
export function takeIn(input: Input, fallbackId: string, verbatim: boolean): Intake {
  const given = Object(input) as {
    id?: string | number;
    format?: unknown;
    decisions?: unknown;
    earlier?: SummaryRecord;
  };
  const id = String(given.id ?? fallbackId);
  function parse<T>(schema: z.ZodType<T>): T {
    const { data, error } = schema.safeParse(input);
    if (error) reject(id, `is malformed (${firstIssue(error)})`);
    return data;
  }

  if (given.format !== undefined && given.decisions !== undefined) {
    const earlier = parse(recordSchema);
    return {
      id,
      source: keptSplit(earlier, verbatim),
      summary: earlier.summary.text,
      fields: earlier.fields,
      earlier,
    };
  }

  const { text, sentences, summary, fields } = parse(documentSchema);
  if (text == null && !sentences) reject(id, "has neither `text` nor `sentences`");
  const slip = summary == null && Object.keys(input).find(misspellsSummary);
  if (slip) reject(id, `has a field "${slip}" and no summary. Name it "summary", or remove it`);
  const characters = (sentences ?? [text!]).reduce((sum, piece) => sum + piece.length, summary?.length ?? 0);
  if (characters > MAX_DOCUMENT_CHARACTERS) {
    reject(id, `has ${characters} characters, above the limit of ${MAX_DOCUMENT_CHARACTERS}`);
  }
  if ([...(sentences ?? [text!]), summary ?? ""].some((piece) => MARK_FLOOD.test(piece)))
    reject(id, "has 1,000 combining marks in a row");
  let source: SplitText;
  if (given.earlier) source = keptSplit(given.earlier, verbatim);
  else source = sentences ? joinSentences(sentences, verbatim) : splitText(text!, verbatim);
  if (source.sentences.length === 0) reject(id, "is blank");
  if (summary != null && clean(summary) === "") reject(id, "has a blank summary");
  return { id, source, summary: summary ?? undefined, fields: fields ?? given.earlier?.fields };
}

export function isIterable(value: unknown): boolean {
  return Symbol.iterator in Object(value) || Symbol.asyncIterator in Object(value);
}
