/** Labelled summaries, a third of whose articles are held back, and a judge whose answers are kept in a file. */
import { createHash } from "node:crypto";
import { appendFileSync, existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { Runtime } from "#src/runtime/runtime.js";
import { checkerOf } from "#src/check/judge.js";
import { seededUniforms } from "#src/base/random.js";
import { DTYPES, OPTIONS } from "#src/options/table.js";
import { overlaps } from "#src/text/span.js";
import { readRows } from "../rows.js";

/** @import { Ask } from "#src/check/cite/reading.js" */
/** @import { Span } from "#src/text/span.js" */
/**
 * @typedef {object} Row
 * @property {string} id
 * @property {string} text
 * @property {string} summary
 * @property {string | number} [group] its article, where edits of one have different texts
 * @property {boolean} [wrong] else it is wrong if it has spans
 * @property {Span[]} [spans] the words that are wrong
 * @property {boolean} [spans_complete]
 * @property {(Span & { evidence: number[][] })[]} [claims] the source's sentences that people aligned to each
 */

/** @type {(row: Row) => string} */
export const articleOf = ({ group, text }) => String(group ?? text);
/** @type {(row: Row) => boolean} */
export const isWrong = ({ wrong, spans = [] }) => wrong ?? spans.length > 0;

/** @type {(path: string) => { heldBack: Row[], rest: Row[] }} */
export function readLabelled(path) {
  const rows = readRows(path);
  const draw = (/** @type {string} */ article) => seededUniforms(1, "held back", article)[0];
  const articles = [...new Set(rows.map(articleOf))].sort((a, b) => draw(a) - draw(b));
  const held = new Set(articles.slice(0, Math.round(articles.length / 3)));
  return {
    heldBack: rows.filter((row) => held.has(articleOf(row))),
    rest: rows.filter((row) => !held.has(articleOf(row))),
  };
}

export const { values: flags, positionals: paths } = parseArgs({
  options: {
    answers: { type: "string", default: "answers.jsonl" },
    judge: { type: "string", default: OPTIONS.judge.default },
    dtype: { type: "string" },
    threads: { type: "string" },
    write: { type: "boolean" },
    further: { type: "string" },
  },
  allowPositionals: true,
});

/** @type {Map<string, number>} */
const answers = new Map(existsSync(flags.answers) ? readRows(flags.answers) : []);
/** @type {Promise<Runtime> | undefined} */
let opening;

/**
 * The judge is loaded only for a question that the file does not answer. So a run resumes, and a change to the code
 * asks only what it changed.
 * @type {Ask}
 */
export async function ask(passage, statement) {
  const { judge } = flags;
  const key = createHash("sha256")
    .update(JSON.stringify([judge, passage, statement]))
    .digest("base64url")
    .slice(0, 22);
  if (!answers.has(key)) {
    const [dtype, threads] = [
      DTYPES.find((name) => name === flags.dtype),
      Number(flags.threads) || undefined,
    ];
    const runtime = await (opening ??= Runtime.open({ citeOnly: true, judge, dtype, threads }));
    answers.set(
      key,
      await runtime.judge({ interactive: false }, (context) => checkerOf(context).ask(passage, statement)),
    );
    appendFileSync(flags.answers, `${JSON.stringify([key, answers.get(key)])}\n`);
  }
  return /** @type {number} */ (answers.get(key));
}

export const closeJudge = async () => (await opening)?.close();

/** @type {<T extends Span>(items: T[], span: Span) => T} */
export function mostOverlapping(items, { start, end }) {
  const shared = (/** @type {Span} */ item) => Math.min(end, item.end) - Math.max(start, item.start);
  return items.reduce((best, item) => (shared(item) > shared(best) ? item : best));
}

/** @type {(span: Span | undefined, claim: { evidence: number[][] }) => boolean} */
export const isAligned = (span, { evidence }) =>
  span !== undefined && evidence.some(([start, end]) => overlaps(span, { start, end }));
