import { fileURLToPath } from "node:url";

export const fixture = (path) => fileURLToPath(new URL(`../fixtures/${path}`, import.meta.url));

/** See scripts/fixtures/tiny_models.py for how the three differ. */
export const TINY = { model: fixture("tiny/summarizer"), lm: fixture("tiny/lm") };
export const OTHER = fixture("tiny/other");
