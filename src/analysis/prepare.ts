/** Checks what a caller hands in, and puts documents and stored records into one form. */
import { distance } from "fastest-levenshtein";
import { z } from "zod";
import { firstIssue, SumscopeError } from "../base/errors.js";
import type { CheckInput } from "../check/check.js";
import type { CheckedSource } from "../check/sources.js";
import { DEEP_NESTING, type Document, type DocumentToCite, limitProblemOf } from "../record/document.js";
import { fieldsSchema, recordSchema, type SummaryRecord } from "../record/record.js";
import { type NamedText, sourceSchema } from "../record/sources.js";
import { joinSentences, type SplitText, splitText } from "../text/source.js";
import { keptSplit } from "./reuse.js";

export type Input = Document | SummaryRecord;

export interface PreparedDocument {
  id: string;
  source: SplitText;
  /** The source's text before it was cleaned. */
  given?: string;
  /** The summary as it was given. */
  summary?: string;
  fields?: SummaryRecord["fields"];
  /** The stored record that this came from, if its summary is that record's. */
  earlier?: SummaryRecord;
}

const documentSchema = z.object({
  id: z.union([z.string(), z.number()]).nullish(),
  text: z.string().nullish(),
  sentences: z.array(z.string()).nullish(),
  sources: z.array(sourceSchema).nullish(),
  summary: z.string().nullish(),
  fields: fieldsSchema.optional().catch(undefined),
});

export function rejectDocument(id: string, cause: string): never {
  throw new SumscopeError("INVALID_DOCUMENT", `Document "${id}" ${cause}.`);
}

function parseDocument<T>(id: string, input: unknown, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(input);
  if (error) rejectDocument(id, `is malformed (${firstIssue(error)})`);
  return data;
}

/** Unknown fields are ignored, but ignoring a misspelt summary would make the model write a summary of its own. */
function misspellsSummary(field: string): boolean {
  return !field.startsWith("summary") && distance(field.toLowerCase(), "summary") <= 2;
}

/** `fallbackId` names a document that has no id. */
export function prepareDocument(input: Input, fallbackId: string, verbatim: boolean): PreparedDocument {
  const given = Object(input) as {
    id?: string | number;
    format?: unknown;
    decisions?: unknown;
    earlier?: SummaryRecord;
  };
  const id = String(given.id ?? fallbackId);

  if (given.format !== undefined && given.decisions !== undefined) {
    const earlier = parseDocument(id, input, recordSchema);
    return {
      id,
      source: keptSplit(earlier, verbatim),
      given: earlier.source.layout,
      summary: earlier.summary.text,
      fields: earlier.fields,
      earlier,
    };
  }

  const { text, sentences, sources, summary, fields } = parseDocument(id, input, documentSchema);
  if (text == null && !sentences && sources)
    rejectDocument(id, "has `sources`, which only `cite` takes. Give one `text`");
  if (text == null && !sentences) rejectDocument(id, "has neither `text` nor `sentences`");
  const slip = summary == null && Object.keys(input).find(misspellsSummary);
  if (slip) rejectDocument(id, `has a field "${slip}" and no summary. Name it "summary", or remove it`);
  const problem = limitProblemOf({
    ...(sentences ? { sentences } : { text: text! }),
    summary: summary ?? undefined,
  });
  if (problem) rejectDocument(id, problem);
  let source: SplitText;
  if (given.earlier) source = keptSplit(given.earlier, verbatim);
  else source = sentences ? joinSentences(sentences, verbatim) : splitText(text!, verbatim);
  if (source.sentences.length === 0) rejectDocument(id, "is blank");
  return {
    id,
    source,
    given: given.earlier?.source.layout ?? text ?? undefined,
    summary: summary ?? undefined,
    fields: fields ?? given.earlier?.fields,
  };
}

/** Returns a document's source as the check reads it. Only the text as it was given has the lines of its headings, tables and turns. */
export function sourceToCheck({ source, given }: PreparedDocument): CheckedSource {
  if (!given?.includes("\n") || given === source.text) return source;
  return { ...splitText(given, true), cleaned: source.text };
}

const citedParts = documentSchema.pick({ sources: true }).extend({ question: z.string().nullish() });

export function prepareToCite(input: Input | DocumentToCite, fallbackId: string): CheckInput {
  const given = Object(input) as Document;
  const id = String(given.id ?? fallbackId);
  const cited = parseDocument(id, given, citedParts);
  const [sources, question] = [cited.sources ?? undefined, cited.question?.trim() || undefined];
  if (sources && (given.text ?? given.sentences) != null)
    rejectDocument(id, "has both `sources` and a text of its own. Give only one of them");

  const document = sources ? undefined : prepareDocument(input as Input, fallbackId, true);
  const { summary, fields } = document ?? parseDocument(id, given, documentSchema);
  const text = document?.source.text;
  const problem = limitProblemOf({ text, sources, question, summary: summary ?? undefined });
  if (problem) rejectDocument(id, problem);
  if (summary == null) {
    const names = Object.keys(input)
      .map((name) => `"${name}"`)
      .join(", ")
      .slice(0, 200);
    rejectDocument(
      id,
      `has no summary to check among its fields (${names}). Give it as "summary", or have the model write one with \`explain --cite\``,
    );
  }
  if (DEEP_NESTING.test(summary))
    rejectDocument(id, "has a summary whose lists or quotations are nested over 100 deep");
  const checked = document ? [sourceToCheck(document)] : sourcesToCheck(id, sources!);
  if (!checked.some(({ text }) => /[\p{L}\p{N}]/u.test(text)))
    rejectDocument(id, "has no word in its source");
  return {
    id,
    sources: checked,
    summary: document?.earlier?.summary.given ?? summary,
    question,
    fields,
  };
}

function sourcesToCheck(documentId: string, sources: NamedText[]): CheckedSource[] {
  const ids = new Set<string>();
  // An answer's "[2]" names the source whose own id is 2. Without such ids, it names the second.
  const areNumbered = sources.every(({ id }) => /^\d{1,3}$/.test(id ?? ""));
  return sources.map(({ id: own, title, text }, place) => {
    const id = own ?? String(place);
    if (ids.has(id)) rejectDocument(documentId, `has two sources with the id "${id}"`);
    ids.add(id);
    return { id, title, number: areNumbered ? Number(id) : undefined, ...splitText(text, true) };
  });
}
