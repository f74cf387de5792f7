/** Records made by hand, for the code that reads records and needs no model. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { SETTINGS } from "./invented.js";

const SOURCE = {
  text: "Rain fell. Welbeck was man of the match.",
  tokens: [0, 4, 9, 10, 18, 22, 26, 29, 33, 39].map((start, id, starts) => ({
    id,
    start,
    end: starts[id + 1] ?? 40,
  })),
  sentences: [
    { start: 0, end: 10, tokens: [0, 3] },
    { start: 11, end: 40, tokens: [3, 10] },
  ],
  truncated: false,
};

const ids = new Map();

export function guess(text, probability = 0.9) {
  if (!ids.has(text)) ids.set(text, ids.size);
  return [{ id: ids.get(text), text, probability }];
}

/** Each of `tokens` is a decision's text, or the fields in which it differs from an easy CTX decision. */
export function madeRecord(id, tokens, settings = {}) {
  let text = "";
  const decisions = tokens.map((token) => {
    const fields = typeof token === "string" ? { text: token } : token;
    const [start, end] = [text.length, (text += fields.text).length];
    return {
      id: guess(fields.text)[0].id,
      start,
      end,
      mode: "CTX",
      hard: false,
      distance: { lm: 1.9, empty: 1.8 },
      probability: { full: 0.9, empty: 0.02, lm: 0.01 },
      logProbability: { full: -0.25, empty: -3, lm: -4 },
      top: { full: guess(fields.text), empty: guess(" a"), lm: guess(" the") },
      sentences: [0.1, 0.8],
      ...fields,
    };
  });
  const summary = { text, generated: true };
  return { format: 1, id, settings: { ...SETTINGS, ...settings }, source: SOURCE, summary, decisions };
}

/** Curves whose every Δ is `gain`. */
export function curvesWith(gain) {
  const curve = (atZero, change, length) => [atZero, ...Array(length).fill(atZero + change)];
  return {
    dispTok: curve(9, -gain, 5),
    rmTok: curve(1, gain, 5),
    dispSent: curve(9, -gain, 4),
    rmSent: curve(1, gain, 4),
  };
}

export function writeLines(folder, name, values) {
  const path = join(folder, name);
  writeFileSync(
    path,
    values.map((value) => `${typeof value === "string" ? value : JSON.stringify(value)}\n`).join(""),
  );
  return path;
}

/** The record as `--no-probing` would have made it. */
export function withoutProbing(record) {
  const decisions = structuredClone(record.decisions);
  for (const decision of decisions) for (const field of ["sentences", "hard"]) delete decision[field];
  return { ...record, settings: { ...record.settings, probing: false }, decisions };
}
