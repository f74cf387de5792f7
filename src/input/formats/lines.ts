/** Files that hold one text a line: a plain corpus, and fairseq's `.source` with its `.target`. */
import { type Bytes, bytesOf, isBlank, linesOf } from "../../files/bytes.js";
import { exists } from "../../files/paths.js";
import { targetOf } from "./names.js";
import { damaged, type FileRow } from "./row.js";

export async function* lineRows(file: string, bytes: Bytes): AsyncGenerator<FileRow, void> {
  for await (const line of linesOf(bytes)) {
    if (line.problem) yield damaged(file, line);
    else if (!isBlank(line)) {
      yield { place: { file, line: line.number }, fields: { text: line.text }, unnamed: true };
    }
  }
}

/** Only their order pairs the lines of the two files. So if the summaries are used, the counts must agree. */
export async function* fairseqRows(
  file: string,
  bytes: Bytes,
  paired: boolean,
): AsyncGenerator<FileRow, void> {
  const targetFile = targetOf(file);
  if (!targetFile || !(await exists(targetFile))) return yield* lineRows(file, bytes);
  const unequal = (more: string): Error =>
    new Error(`${targetFile} has ${more} lines, so the summaries cannot be matched to the articles.`);

  const targets = linesOf(bytesOf(targetFile));
  try {
    for await (const source of linesOf(bytes)) {
      const next = await targets.next();
      const target = next.done ? undefined : next.value;
      if (isBlank(source) && (!target || isBlank(target))) continue;
      if (paired && !target) throw unequal("fewer");
      const fields = { source: source.text, target: target?.text };
      if (source.problem) yield damaged(file, source);
      else if (paired && target?.problem) yield damaged(targetFile, target);
      else yield { place: { file, line: source.number }, fields, unnamed: true };
    }
    if (paired) for await (const target of targets) if (!isBlank(target)) throw unequal("more");
  } finally {
    await targets.return(undefined);
  }
}
