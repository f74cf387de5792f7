/** Data sets for the benchmarks: their texts, their files, and the pace of a run over one. */
import { writeFileSync } from "node:fs";
import { readDocuments, run } from "#src/index.js";

/** @param {string[]} files */
export async function readTexts(files) {
  const texts = [];
  for await (const document of readDocuments(files))
    if ("text" in document) texts.push(String(document.text));
  return texts;
}

/** @type {(path: string, length: number, documentOf: (index: number) => object) => string} */
export function writeData(path, length, documentOf) {
  const lines = Array.from({ length }, (_, id) => `${JSON.stringify({ id, ...documentOf(id) })}\n`);
  writeFileSync(path, lines.join(""));
  return path;
}

/**
 * Documents a second, once the models are loaded.
 * @type {(data: string, documents: number, options: Parameters<typeof run>[1]) => Promise<number>}
 */
export async function rateOfRun(data, documents, options) {
  let start = 0;
  await run(data, { ...options, onCounts: () => (start ||= performance.now()) });
  return (1000 * documents) / (performance.now() - start);
}
