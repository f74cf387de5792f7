import { once } from "node:events";
import type { Style } from "../render/terminal/paint.js";
import { printable } from "../text/printable.js";

/** Writes a result to standard output, and waits if its reader is slow. */
export async function print(text: string): Promise<void> {
  if (!process.stdout.write(`${text}\n`)) await once(process.stdout, "drain");
}

/** Writes a line to standard error, over any progress bar. */
export function note(text: string): void {
  process.stderr.write(`${process.stderr.isTTY ? "\r\x1b[K" : ""}${printable(text)}\n`);
}

export function warn(text: string): void {
  note(`warning: ${text}`);
}

/** Results are coloured on a terminal, unless NO_COLOR says otherwise. */
export function terminalStyle(): Style {
  const colour = !process.env.NO_COLOR && (process.stdout.isTTY || Number(process.env.FORCE_COLOR) > 0);
  return { colour, width: Math.min(process.stdout.columns || 100, 120) };
}
