import { stat } from "node:fs/promises";
import { unreadable } from "./bytes.js";

export function exists(path: string): Promise<boolean> {
  return stat(path).then(
    () => true,
    () => false,
  );
}

export async function kindOf(path: string): Promise<"file" | "folder" | "pipe"> {
  if (path === "-") return "pipe";
  const found = await stat(path).catch((error) => Promise.reject(unreadable(path, error)));
  return found.isFile() ? "file" : found.isDirectory() ? "folder" : "pipe";
}
