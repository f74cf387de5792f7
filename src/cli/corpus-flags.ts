/** The flags that the studies of training data share. */
import type { Command } from "commander";
import { SumscopeError } from "../base/errors.js";
import type { TextOptions } from "../input/texts.js";
import { formatCount } from "../render/tables/table.js";
import type { Corpus, NamedText, StudyOptions } from "../studies/corpus/texts.js";
import { printable } from "../text/printable.js";
import { note } from "./output.js";

export interface CorpusFlags {
  corpus: string[];
  corpusField?: string;
  json?: true;
}

const BAD_ROWS_SHOWN = 10;

export function addCorpusFlags(command: Command): Command {
  return command
    .requiredOption(
      "--corpus <[name=]path>",
      "a file, a folder or - for standard input; repeat the flag for more corpora, or repeat a name to join files into one corpus",
      (value: string, earlier: string[] = []) => [...earlier, value],
    )
    .option("--corpus-field <name>", "the corpus's field to read (default: a common name)")
    .option("--json", "print one JSON object");
}

/** Checks every path first, since reading the corpora before it may take hours. */
export async function corporaOf(
  flags: CorpusFlags,
  prefer: TextOptions["prefer"],
  others: string[],
): Promise<Corpus[]> {
  const { exists, pathKind } = await import("../files/paths.js");
  const parts = new Map<string, string[]>();
  for (const value of flags.corpus) {
    // A path may hold "=" too, as in data/split=train.
    const [, name, path] = (!(await exists(value)) && /^([^=]+)=(.+)$/s.exec(value)) || [value, value, value];
    await pathKind(path);
    parts.set(name, [...new Set(parts.get(name)).add(path)]);
  }
  if ([...others, ...parts.values()].flat().filter((path) => path === "-").length > 1) {
    throw new SumscopeError("INVALID_OPTION", "Standard input can be read only once: give - in one place.");
  }
  return Array.from(parts, ([name, paths]) => ({
    name: name === "-" ? "standard input" : name,
    texts: textsOf(paths, { field: flags.corpusField, prefer }),
  }));
}

/** A bad row is reported, fails the command, and holds up no other. */
export async function* textsOf(
  paths: string[],
  options: TextOptions,
  flag?: string,
): AsyncGenerator<NamedText, void> {
  const { streamTexts } = await import("../input/texts.js");
  let bad = 0;
  function onBadRow(error: SumscopeError): void {
    if (++bad <= BAD_ROWS_SHOWN) note(`error: ${error.message}`);
    process.exitCode = 1;
  }
  const onNote = (text: string): void => note(`note: ${text}`);
  for (const path of paths) yield* streamTexts(path, { ...options, onBadRow, onNote }, flag);
  if (bad > BAD_ROWS_SHOWN)
    note(`error: In all, ${formatCount(bad)} rows of ${paths.join(", ")} could not be read.`);
}

/** Runs a study with a line on the terminal that counts what has been read. A corpus's size is not known. */
export async function withCounter<T>(study: (options: StudyOptions) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return study({});
  let shown = Date.now();
  const show = (line: string): boolean => process.stderr.write(`\r\x1b[K${printable(line)}`);
  return study({
    onProgress({ corpus, texts, characters }) {
      if (Date.now() - shown < 500) return;
      shown = Date.now();
      show(
        `${formatCount(texts, "text")} (${formatCount(Math.round(characters / 1e6))} MB) of ${corpus}`.slice(
          0,
          process.stderr.columns - 1,
        ),
      );
    },
  }).finally(() => show(""));
}
