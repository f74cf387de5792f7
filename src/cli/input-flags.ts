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

const SUMMARY_HELP = {
  explain: {
    text: "explain this summary (default: the model writes a summary)",
    field: "explain the summaries in this field",
  },
  check: {
    text: "the summary or answer to check",
    field: "the field with the summary or answer (default: a common name, such as summary)",
  },
};

export function addInputFlags(command: Command, purpose: keyof typeof SUMMARY_HELP = "explain"): Command {
  return command
    .optionsGroup("Input:")
    .option(
      "--format <name>",
      `the input format, if the file's extension does not show it: ${FORMATS.join(", ")}`,
    )
    .option("--summary <text>", SUMMARY_HELP[purpose].text)
    .option("--summary-field <name>", SUMMARY_HELP[purpose].field)
    .option("--text-field <name>", "the field with the article (default: a common name, such as text)")
    .option("--id-field <name>", "the field with the id (default: a common name, such as id)")
    .option(
      "--keep-field <a,b>",
      "copy these fields of the input into the results",
      (text, kept: string[] = []) => [...kept, ...list(text)],
    )
    .option("--limit <n>", "read only the first n rows", positiveInteger)
    .option("--shard <i/n>", "take every nth row, starting at row i and counting from 0", shard)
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
