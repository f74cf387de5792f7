/** The flags that say which documents to read, and how. */
import { type Command, InvalidArgumentError } from "commander";
import type { InputOptions, NamedInput } from "../input/documents.js";
import { FORMATS } from "../input/formats/names.js";
import type { Shard } from "../store/folder.js";
import { note } from "./output.js";
import { list, positiveInteger } from "./values.js";

function shard(text: string): Shard {
  const [index, count] = (/^(\d{1,6})\/(\d{1,6})$/.exec(text) ?? []).slice(1).map(Number);
  if (index < count) return { index, count };
  throw new InvalidArgumentError("Expected i/n with i counting from 0, such as 0/4 to 3/4.");
}

export function addInputFlags(command: Command): Command {
  return command
    .optionsGroup("Input:")
    .option("--format <name>", `where the extension does not say: ${FORMATS.join(", ")}`)
    .option("--summary <text>", "explain this summary (default: the model writes one)")
    .option("--summary-field <name>", "explain the summaries in this field")
    .option("--text-field <name>", "the field with the article (default: a usual name)")
    .option("--id-field <name>", "the field with the id (default: a usual name)")
    .option(
      "--keep-field <a,b>",
      "carry these fields through to the records",
      (text, kept: string[] = []) => [...kept, ...list(text)],
    )
    .option("--limit <n>", "read only the first rows", positiveInteger)
    .option("--shard <i/n>", "of those, take every nth from row i, counting from 0", shard)
    .optionsGroup("Options:");
}

export function inputOptionsOf(command: Command): InputOptions {
  const { format, summary, summaryField, textField, idField, limit, shard, keepField } = command.opts<
    InputOptions & { keepField?: string[] }
  >();
  return {
    format,
    summary,
    summaryField,
    textField,
    idField,
    keepFields: keepField,
    limit,
    shard,
    onNote: (text) => note(`note: ${text}`),
  };
}

/** The documents that the flags select. A bad row is reported, fails the command, and holds up no other. */
export async function* documentsOf(
  paths: string[],
  command: Command,
  more?: InputOptions,
): AsyncGenerator<NamedInput> {
  const { readDocuments } = await import("../input/documents.js");
  yield* readDocuments(paths, {
    ...inputOptionsOf(command),
    ...more,
    onBadRow(error) {
      note(`error: ${error.message}`);
      process.exitCode = 1;
    },
  });
}
