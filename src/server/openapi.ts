/** The API's description, from the schemas that check its requests. */
import { z } from "zod";
import { DESCRIPTION, VERSION } from "../base/version.js";
import { recordSchema } from "../record/record.js";
import { formatCount } from "../render/tables/table.js";
import type { Backend } from "./answer.js";
import { LIMITS } from "./limits.js";
import { OPERATIONS } from "./operations.js";
import { errorReplySchema } from "./refusal.js";
import { REQUESTS } from "./requests.js";

const EVENTS =
  "Each event's data is JSON. `progress`, `warning` and `summary` events are sent as they occur. The last event is `result`, with the reply, or `error`";

export function openApi(
  { mostTflop, citeOnly }: Pick<Backend, "mostTflop" | "citeOnly">,
  hasToken: boolean,
): object {
  const registry = z.registry<{ id: string }>().add(recordSchema, { id: "record" });
  const uri = (id: string): string => `#/components/schemas/${id}`;
  function json(id: string, schema: z.ZodType): object {
    if (!registry.has(schema)) registry.add(schema, { id });
    return { "application/json": { schema: { $ref: uri(registry.get(schema)!.id) } } };
  }

  const failures = Object.entries({
    400: "A field is unknown or invalid, or the document cannot be analysed",
    ...(hasToken && { 401: "The token is missing or wrong" }),
    403: "The Origin header names another site, or the Host header is not allowed",
    413: `The request exceeds ${LIMITS.bodyBytes / 2 ** 20} MB, ${formatCount(LIMITS.characters)} characters, ${formatCount(LIMITS.passes)} passes or ${mostTflop} TFLOP`,
    429: `The server is already handling ${LIMITS.requests} requests`,
  }).map(
    ([status, description]) => [status, { description, content: json("failure", errorReplySchema) }] as const,
  );
  const post = (name: string, summary: string, request: z.ZodType, content: object): [string, object] => [
    `/${name}`,
    {
      post: {
        operationId: name,
        summary,
        requestBody: { required: true, content: json(`${name}-request`, request) },
        responses: { 200: { description: "The reply", content }, ...Object.fromEntries(failures) },
      },
    },
  ];

  const paths = Object.fromEntries([
    ...Object.entries(OPERATIONS).map(([name, { summary, request, reply }]) =>
      post(name, summary, REQUESTS[request], {
        ...json(`${name}-reply`, reply),
        "text/event-stream": { schema: { type: "string", description: EVENTS } },
      }),
    ),
    post(
      "export",
      "A record as a table, with the same columns as in `sumscope export`",
      REQUESTS.export,
      json("rows", z.array(z.looseObject({}))),
    ),
    post("report", "A record as the offline page", REQUESTS.report, {
      "text/html": { schema: { type: "string" } },
    }),
  ]);
  const health = {
    operationId: "health",
    summary: "Whether the server is up, and how many requests it is handling",
    security: [],
    responses: { 200: { description: "The server is up" } },
  };
  const { schemas } = z.toJSONSchema(registry, { io: "input", uri, override: withoutTuples });
  // An `$id` would make each schema the base of its own references, which point into this document.
  for (const schema of Object.values(schemas)) delete schema.$id;
  return {
    openapi: "3.1.0",
    info: { title: "sumscope", description: DESCRIPTION, version: VERSION },
    paths: { ...(citeOnly ? { "/cite": paths["/cite"] } : paths), "/health": { get: health } },
    components: { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    security: hasToken ? [{ token: [] }] : [],
  };
}

/** Client generators cannot read a tuple. Each of ours has items of one type, so it is a list of a fixed length. */
function withoutTuples({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  const { prefixItems } = jsonSchema;
  if (!prefixItems) return;
  Object.assign(jsonSchema, {
    items: prefixItems[0],
    minItems: prefixItems.length,
    maxItems: prefixItems.length,
  });
  delete jsonSchema.prefixItems;
}
