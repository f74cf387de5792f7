/** From the paths that a user gives to the files behind them. */
import { readdir } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { SumscopeError } from "../base/errors.js";
import { unreadable } from "../files/bytes.js";
import { exists, pathKind } from "../files/paths.js";
import { type Format, formatOf, isTarget } from "./formats/names.js";

/** What the `datasets` library saves beside its data. */
const METADATA = ["dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json"];

export interface DataFile {
  path: string;
  /** The id of the file's document, if it holds just one: its path in the folder, less the extension. */
  id?: string;
}

/**
 * The file itself, or a folder's data files at any depth, in an order that is the same on every machine. With a
 * `format`, any file may be one.
 */
export async function* filesOf(
  path: string,
  { format, onNote }: { format?: Format; onNote?: (message: string) => void },
): AsyncGenerator<DataFile, void, void> {
  const kind = await pathKind(path);
  if (kind !== "folder") return yield { path, id: kind === "file" ? stem(basename(path)) : undefined };
  const data: string[] = [];
  const others: string[] = [];
  for await (const file of walk(path)) {
    if (METADATA.includes(basename(file)) || isTarget(file)) continue;
    ((format ?? formatOf(file)) ? data : others).push(file);
  }
  const some = others.slice(0, 3).map((file) => relative(path, file));
  const unknown = `${others.length} of no known format (${some.join(", ")}${others.length > 3 ? ", …" : ""})`;
  if (data.length === 0) {
    const more = others.length > 0 ? `, only ${unknown}. Name theirs with --format` : "";
    throw new SumscopeError("INVALID_INPUT", `${path} holds no data files${more}.`);
  }
  if (others.length > 0) onNote?.(`Of the files in ${path}, passing over ${unknown}.`);
  for (const file of data) yield { path: file, id: stem(relative(path, file)) };
}

async function* walk(folder: string): AsyncGenerator<string> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) =>
    Promise.reject(unreadable(folder, error)),
  );
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    if (entry.name.startsWith(".")) continue;
    if (!entry.isDirectory()) {
      yield path;
    } else if (!(await exists(join(path, "run.json"))) && !(await exists(join(path, ".work")))) {
      // A run that is kept among its data is no part of them.
      yield* walk(path);
    }
  }
}

function stem(path: string): string {
  return path.replace(/\.gz$/i, "").replace(/(?<=[^/])\.[^./]*$/, "");
}
