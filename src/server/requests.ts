/** The bodies of requests. Their options come from the library's table, less all that names a model or a device. */
import { z } from "zod";
import { changeSchema } from "../analysis/change.js";
import type { AnalysisOptions } from "../analysis/options.js";
import type { Input } from "../analysis/prepare.js";
import { METHOD_NAMES } from "../attribution/catalogue.js";
import { messageOf, refuse } from "../base/errors.js";
import { failBelowRule } from "../check/gate.js";
import { TABLES } from "../export/write.js";
import { OPTION_DEFINITIONS, type Group } from "../options/table.js";
import { oneOf, whole } from "../options/values.js";
import { fieldsSchema, recordSchema, type SummaryRecord } from "../record/record.js";
import { sourceSchema } from "../record/sources.js";
import { requireModestShape, requireShort } from "./limits.js";
import { Refusal } from "./refusal.js";

/** The options of these groups, and those that are named. */
function optionsOf(...wanted: (Group | keyof AnalysisOptions)[]): Record<string, z.ZodType> {
  const entries = OPTION_DEFINITIONS.filter(([name, { group }]) =>
    wanted.some((one) => one === group || one === name),
  );
  const builtIn = z.array(z.enum(METHOD_NAMES, `one of ${METHOD_NAMES.join(", ")}`), "a list");
  return Object.fromEntries(
    entries.map(([name, { given, help }]) => [
      name,
      (name === "methods" ? builtIn : given!).optional().describe(help),
    ]),
  );
}

// Python's None and a table's empty cell arrive as null.
const document = {
  id: z.union([z.string(), z.number()], "a string or a number").nullish(),
  text: z.string("some text").nullish().describe("The article"),
  sentences: z.array(z.string("some text"), "a list").nullish().describe("The article, already split"),
  summary: z.string("some text").nullish().describe("Without one, the model writes its own"),
  fields: fieldsSchema.optional().describe("Anything to carry through to the record"),
  record: recordSchema
    .optional()
    .describe("An earlier reply of /explain, in place of the fields above. Only what is new is computed"),
};

const explainRequest = z.strictObject({
  ...document,
  options: z.strictObject(optionsOf("Summary", "Analysis", "Attribution")).optional(),
});

const citeRequest = z.strictObject({
  ...document,
  sources: z
    .array(sourceSchema, "a list")
    .nullish()
    .describe("Several texts that are cited apart, in place of `text`"),
  summary: document.summary.describe("The summary to check"),
  question: z
    .string("some text")
    .nullish()
    .describe("What the summary answers. It is context, and never evidence"),
  options: z
    .strictObject({
      failBelow: failBelowRule.optional().describe("The least support for `passed`. Default: 0.5"),
    })
    .optional(),
});

const whatIfRequest = z.strictObject({
  ...document,
  options: changeSchema.extend(optionsOf("Summary", "verbatim", "decoderStart")),
});

const reportRequest = z.strictObject({ record: recordSchema });

const exportRequest = reportRequest.extend({
  options: z
    .strictObject({
      table: oneOf(Object.keys(TABLES)).given.optional().describe("Default: decisions"),
      top: whole(1)
        .given.optional()
        .describe("For the table `words`: so many source words for each summary word"),
    })
    .optional(),
});

type Body = Partial<Omit<z.infer<typeof explainRequest>, "options">> & { options?: object };

export const REQUESTS = {
  explain: explainRequest,
  cite: citeRequest,
  "what-if": whatIfRequest,
  export: exportRequest,
  report: reportRequest,
} satisfies Record<string, z.ZodType<Body>>;

export interface ParsedRequest {
  input: Input;
  options: object;
}

/** A body up to this size is checked in a few milliseconds, even if every item in it is wrong. */
export const SMALL_BODY_BYTES = 2 ** 15;

/** Whatever its `Content-Type`, since curl names a form unless it is told otherwise. */
export function parseRequest(route: keyof typeof REQUESTS, body: Uint8Array): ParsedRequest {
  const value = jsonIn(body);
  requireModestShape(value);
  // Otherwise zod gathers an issue for every wrong item, which for a large body takes gigabytes.
  const context = { abortEarly: body.length > SMALL_BODY_BYTES } as z.core.ParseContext<z.core.$ZodIssue>;
  const { data, error } = (REQUESTS[route] as z.ZodType<Body>).safeParse(value, context);
  if (error) refuse(describe(error));
  const { record, options = {}, ...fields } = data;
  const [beside] = Object.entries(fields).find(([, value]) => value !== null) ?? [];
  if (record && beside)
    refuse(`Field "record" is the whole document, so it cannot be combined with "${beside}".`);
  if (record) requireWhole(record);
  requireShort([fields, options, record?.id, record?.source.text, record?.summary]);
  requireShort(record?.source.layout);
  return { input: record ?? (fields as Input), options };
}

/** Every reply of /explain has these parts, although a record that was made by hand need not. */
function requireWhole({ decisions }: SummaryRecord): void {
  if (decisions.length === 0) refuse('Field "record" has no decisions.');
  const incomplete = decisions.findIndex(({ attribution = {}, sentenceAttribution = {} }) =>
    Object.keys(attribution).some((method) => !Object.hasOwn(sentenceAttribution, method)),
  );
  if (incomplete >= 0)
    refuse(`Field "record.decisions.${incomplete}" has scores, but no "sentenceAttribution" for them.`);
}

function jsonIn(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw new Refusal("INVALID_INPUT", `The body must be JSON in UTF-8. ${messageOf(error)}`);
  }
}

/** An unknown field comes first, since it is often why another is missing. */
function describe({ issues }: z.ZodError): string {
  const unknown = issues.find((issue) => issue.code === "unrecognized_keys");
  if (unknown) {
    const names = unknown.keys.slice(0, 5).map((key) => `"${[...unknown.path, key].join(".")}"`);
    return `Unknown field ${names.join(", ")}. GET /openapi.json lists the fields that a request may have.`;
  }
  const [{ path, message }] = issues;
  const subject = path.length > 0 ? `Field "${path.join(".")}"` : "The body";
  // Our schemas say what they expect, and zod's own messages are whole sentences.
  return /^[a-z]/.test(message) && issues[0].code !== "custom"
    ? `${subject} expects ${message}.`
    : `${subject} is wrong. ${message}`;
}
