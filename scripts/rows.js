import { readFileSync } from "node:fs";

/**
 * The values of a JSON Lines file.
 * @type {(path: string) => any[]}
 */
export const readRows = (path) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
