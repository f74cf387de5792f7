/** Files that hold one article each. */
import { type Bytes, decodeText } from "../../files/bytes.js";
import { MAX_DOCUMENT_CHARACTERS, ABOVE_CHARACTER_LIMIT } from "../../record/document.js";
import type { Fields, FileRow } from "./row.js";

/** Takes a file's text apart, or says why it cannot. */
type Layout = (text: string) => Fields | string;

export const plain: Layout = (text) => ({ text });

/** CNN/DM. A highlight gets the full stop that the data set's own scripts give it. */
export const story: Layout = (text) => {
  const [article, ...highlights] = text.split(/^[ \t]*@highlight[ \t]*$/m).map((part) => part.trim());
  if (highlights.length === 0) return { article };
  const ended = highlights.filter(Boolean).map((line) => (/[.!?'`"’”)]$/.test(line) ? line : `${line} .`));
  return { article, highlights: ended.join("\n") };
};

/** XSum. Its download script and its archive mark the same sections in different words. */
export const summary: Layout = (text) => {
  const parts = text.split(/^[ \t]*\[(?:SN|XSUM)\]([A-Z-]+)\[(?:SN|XSUM)\][ \t]*$/m);
  const section = (name: string): string | undefined =>
    parts.find((_, i) => i % 2 === 0 && parts[i - 1] === name)?.trim();
  const document = section("RESTBODY");
  if (document === undefined) return "The file has no [SN]RESTBODY[SN] section, as those of XSum have.";
  return { document, summary: section("FIRST-SENTENCE") ?? section("INTRODUCTION") };
};

export async function* articleRow(
  file: string,
  bytes: Bytes,
  layout: Layout,
  id?: string,
): AsyncGenerator<FileRow, void, void> {
  let text = "";
  for await (const piece of decodeText(bytes)) {
    text += piece;
    if (text.length > MAX_DOCUMENT_CHARACTERS)
      return yield { place: { file }, problem: `The document ${ABOVE_CHARACTER_LIMIT}.` };
  }
  const fields = layout(text);
  if (typeof fields === "string") yield { place: { file }, problem: fields };
  else yield { place: { file }, fields: { id, ...fields }, unnamed: true };
}
