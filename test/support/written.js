// These functions read the files that the commands write.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { DOMParser } from "linkedom";

export const parseJsonLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Returns the rows of a CSV or Parquet file. */
export async function readTable(path) {
  if (path.endsWith(".csv")) return parse(readFileSync(path), { columns: true, bom: true });
  return parquetReadObjects({ file: await asyncBufferFromFile(path) });
}

/** Returns the runs that a report holds. Each has its `methods`, and one of `outlines` for each document. */
export function readReportRuns(path) {
  const [, packed] = readFileSync(path, "utf8").match(/id="contents">([^<]*)</);
  return JSON.parse(gunzipSync(Buffer.from(packed, "base64"))).runs;
}

export const withoutSpaces = (text) => text.replace(/\s/g, "");

/** Returns the text of an SVG file without spaces, since a figure positions each word by itself. */
export function readFigureText(path) {
  const svg = new DOMParser().parseFromString(readFileSync(path, "utf8"), "image/svg+xml");
  return withoutSpaces(svg.querySelector("svg").textContent);
}
