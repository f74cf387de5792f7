/** The change that `what-if` makes to a source. */
import { z } from "zod";
import { firstIssue, refuse } from "../base/errors.js";
import { MAX_DOCUMENT_CHARACTERS } from "../record/document.js";
import { literally, removals, type Splice, spliced } from "../text/changes.js";
import type { SplitText } from "../text/source.js";
import { rejectDocument } from "./prepare.js";

export const changeSchema = z.strictObject({
  replace: z
    .array(z.strictObject({ from: z.string().min(1).max(10_000), to: z.string() }))
    .max(100)
    .optional()
    .describe("Every occurrence of each `from` becomes its `to`. All are replaced at once, so two can swap"),
  without: z.array(z.int().positive()).optional().describe("Sentences to drop. They count from 1"),
  edited: z.string().optional().describe("The whole source as it is to be, in place of the two above"),
  regenerate: z.boolean().optional().describe("Also have the model write a summary of the changed source"),
});

export type Change = z.infer<typeof changeSchema>;

export function checkedChange(given: Change): Change {
  const { data: change, error } = changeSchema.safeParse(given);
  if (error) refuse(`The change is malformed (${firstIssue(error)}).`);
  const { replace = [], without = [], edited } = change;
  const piecemeal = replace.length + without.length > 0;
  if (edited === undefined && !piecemeal) refuse('Say what to change, with "replace" or "without".');
  if (edited !== undefined && piecemeal)
    refuse('Option "edited" is the whole changed source, so it cannot be combined with other changes.');
  const twice = replace.find(({ from }, i) => replace.findIndex((other) => other.from === from) < i);
  if (twice) refuse(`Option "replace" names "${twice.from}" twice.`);
  return change;
}

export function changedText(id: string, source: SplitText, change: Change, verbatim: boolean): string {
  if (change.edited !== undefined) return change.edited;
  const { text, sentences } = source;
  const { replace = [], without = [] } = change;
  const beyond = without.find((number) => number > sentences.length);
  if (beyond) rejectDocument(id, `has no sentence ${beyond}. Its sentences are 1 to ${sentences.length}`);
  const dropped = without.map((number) => number - 1);

  // What is looked for is spelled as the source now is, so that a phrase is found across a line break.
  const spelled = (words: string): string => (verbatim ? words : words.normalize("NFC").replace(/\s+/g, " "));
  const pairs = new Map(replace.map(({ from, to }) => [spelled(from), to]));
  for (const from of pairs.keys()) {
    if (!text.includes(from)) rejectDocument(id, `has no "${from}" to replace${nearMiss(text, from)}`);
  }

  const rest = spliced(text, removals(text, sentences, dropped));
  const replacements = occurrences(rest, pairs);
  const growth = replacements.reduce((sum, { start, end, text }) => sum + text.length - (end - start), 0);
  if (rest.length + growth > MAX_DOCUMENT_CHARACTERS)
    rejectDocument(id, `would grow past the limit of ${MAX_DOCUMENT_CHARACTERS} characters`);
  return spliced(rest, replacements);
}

/** Where two begin at one place, the longer is taken. */
function occurrences(text: string, pairs: Map<string, string>): Splice[] {
  if (pairs.size === 0) return [];
  const longestFirst = [...pairs.keys()].sort((a, b) => b.length - a.length);
  const matches = text.matchAll(new RegExp(longestFirst.map(literally).join("|"), "g"));
  return Array.from(matches, ({ 0: from, index }) => ({
    start: index,
    end: index + from.length,
    text: pairs.get(from)!,
  }));
}

/** Letter case, quotation marks and dashes are easily typed otherwise than an article has them. */
function nearMiss(text: string, from: string): string {
  const loose = literally(from)
    .replace(/['‘’]/g, "['‘’]")
    .replace(/["“”]/g, '["“”]')
    .replace(/[-–—]/g, "[-–—]");
  const [found] = new RegExp(loose, "i").exec(text) ?? [];
  return found ? `. It has "${found}"` : "";
}
