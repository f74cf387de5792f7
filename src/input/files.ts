/** From the paths that a user gives to the files behind them. */
import { readdir } from "node:fs/promises";
import { basename, extname, join, relative } from "node:path";
import { SumscopeError } from "../errors.js";
import { unreadable } from "../files/bytes.js";
import { exists, kindOf } from "../files/paths.js";

const IN_FOLDERS = [
  ".txt",
  ".story",
  ".summary",
  ".jsonl",
  ".ndjson",
  ".json",
  ".csv",
  ".tsv",
  ".parquet",
  ".source",
];

export interface DataFile {
  path: string;
  /** The id of the file's document, if it holds just one: its path in the folder, less the extension. */
  id?: string;
}

/** In lower case, and looking through `.gz`. */
export function extensionOf(path: string): string {
  return extname(path.replace(/\.gz$/i, "")).toLowerCase();
}

/** The file itself, or a folder's data files at any depth, in an order that is the same on every machine. */
export async function* filesOf(path: string): AsyncGenerator<DataFile, void, void> {
  const kind = await kindOf(path);
  if (kind !== "folder") return yield { path, id: kind === "file" ? stem(basename(path)) : undefined };
  let found = false;
  for await (const file of walk(path)) {
    found = true;
    yield { path: file, id: stem(relative(path, file)) };
  }
  if (!found) throw new SumscopeError("INVALID_INPUT", `${path} holds no ${IN_FOLDERS.join(", ")} files.`);
}

async function* walk(folder: string): AsyncGenerator<string> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) =>
    Promise.reject(unreadable(folder, error)),
  );
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    if (entry.name.startsWith(".")) continue;
    if (!entry.isDirectory()) {
      if (IN_FOLDERS.includes(extensionOf(path))) yield path;
    } else if (!(await exists(join(path, "run.json"))) && !(await exists(join(path, ".work")))) {
      // A run that is kept among its data is no part of them.
      yield* walk(path);
    }
  }
}

function stem(path: string): string {
  return path.replace(/\.gz$/i, "").replace(/(?<=[^/])\.[^./]*$/, "");
}
