/** Scores that another tool made, as methods that can be evaluated beside ours. */
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { z } from "zod";
import { toSumscopeError, firstIssue, messageOf, SumscopeError } from "../base/errors.js";
import { withPlainNumbers } from "../files/odd-numbers.js";
import type { Attribution, Method } from "./method.js";

const lineSchema = z.object({
  id: z.union([z.string(), z.number()]).transform(String),
  method: z.string().min(1).default("outside"),
  decision: z.int().nonnegative(),
  scores: z.array(z.number().nullable()),
  sentences: z.array(z.number()).optional(),
});

function parseLine(line: string): z.infer<typeof lineSchema> {
  // Python writes NaN where a method did not look. An infinite score means something else, so it stays an error.
  const json = /[[,]\s*-?Infinity/.test(line) ? line : withPlainNumbers(line);
  const { data, error } = lineSchema.safeParse(JSON.parse(json));
  if (error) throw new Error(firstIssue(error));
  return data;
}

/** Reads JSON Lines of `{ id, method?, decision, scores, sentences? }`, and gives a method for each name in them. */
export async function readScores(path: string): Promise<Method[]> {
  const tables = new Map<string, Map<string, Attribution>>();
  let number = 0;
  try {
    for await (const text of createInterface({ input: createReadStream(path), crlfDelay: Infinity })) {
      number++;
      if (!text.trim()) continue;
      const { id, method, decision, scores, sentences } = parseLine(text.trim());
      const table = tables.get(method) ?? new Map<string, Attribution>();
      if (table.has(`${decision} ${id}`))
        throw new Error(`decision ${decision} of "${id}" already has scores`);
      tables.set(method, table.set(`${decision} ${id}`, { tokens: scores, sentences }));
    }
  } catch (error) {
    const cause =
      error instanceof SyntaxError ? `it is not one JSON object in UTF-8 (${messageOf(error)})` : error;
    throw toSumscopeError(
      cause,
      "INVALID_INPUT",
      `Cannot read ${path}${number > 0 ? `, line ${number}` : ""}`,
    );
  }
  if (tables.size === 0) throw new SumscopeError("INVALID_INPUT", `${path} holds no scores.`);

  return Array.from(tables, ([name, table]) => {
    const hash = createHash("sha256");
    for (const key of [...table.keys()].sort()) hash.update(JSON.stringify([key, table.get(key)]));
    return {
      name,
      revision: hash.digest("hex"),
      attribute: ({ id, decisions }) =>
        decisions.map((decision) => {
          const found = table.get(`${decision} ${id}`);
          if (found) return found;
          const cause = `${path} has no scores for decision ${decision} of "${id}" by "${name}"`;
          throw new SumscopeError("INVALID_DOCUMENT", `${cause}. Add them, or narrow --decisions.`);
        }),
    };
  });
}
