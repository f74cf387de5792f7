import { stat } from "node:fs/promises";
import { refuse } from "../base/errors.js";
import { unreadable } from "./bytes.js";

export function exists(path: string): Promise<boolean> {
  return stat(path).then(
    () => true,
    () => false,
  );
}

/** Refuses an output that is one of the inputs, under whatever name. */
export async function refuseToOverwriteInputs(out: string, inputs: Iterable<string>): Promise<void> {
  const identity = (path: string): Promise<string | undefined> =>
    stat(path, { bigint: true }).then(
      ({ dev, ino }) => `${dev} ${ino}`,
      () => undefined,
    );
  const own = await identity(out);
  for (const input of own ? new Set(inputs) : [])
    if ((await identity(input)) === own)
      refuse(`Writing ${out} would overwrite the input ${input}. Give another name.`);
}

export async function pathKind(path: string): Promise<"file" | "folder" | "pipe"> {
  if (path === "-") return "pipe";
  const found = await stat(path).catch((error) => Promise.reject(unreadable(path, error)));
  return found.isFile() ? "file" : found.isDirectory() ? "folder" : "pipe";
}
