import stringWidth from "string-width";
import { printable } from "../../text/printable.js";
import type { Table } from "../tables/table.js";

const PROSE_WIDTH = 30;
const NOTE_WIDTH = 100;

export function renderTables(tables: Table[]): string {
  return tables.map(renderTable).join("\n\n");
}

function renderTable({ title, head, align, rows, origins, notes = [] }: Table): string {
  // `cells` is indexed by [row][column][line].
  const cells = [head, ...rows].map((row) =>
    row.map((cell, column) => (align[column] === "p" ? wrap(cell, PROSE_WIDTH) : [printable(cell)])),
  );
  const widths = head.map((_, column) =>
    cells.flatMap((row) => row[column]).reduce((most, line) => Math.max(most, stringWidth(line)), 0),
  );
  const join = (parts: string[]): string => {
    const padded = parts.map((part, column) => {
      const padding = " ".repeat(widths[column] - stringWidth(part));
      return align[column] === "r" ? padding + part : part + padding;
    });
    return `  ${padded.join("  ")}`.trimEnd();
  };
  const [top, ...body] = cells.map((row) =>
    Array.from({ length: Math.max(...row.map((lines) => lines.length)) }, (_, line) =>
      join(row.map((lines) => lines[line] ?? "")),
    ),
  );
  const grid = [
    ...top,
    join(widths.map((width) => "-".repeat(width))),
    ...body.flatMap((lines, row) => (origins ? [...lines, `    (${printable(origins[row])})`] : lines)),
  ];
  return [printable(title), ...(rows.length > 0 ? grid : []), ...notes.flatMap((note) => wrap(note))].join(
    "\n",
  );
}

/** Makes text printable and wraps it into lines. A word longer than the width stays whole. */
export function wrap(text: string, width = NOTE_WIDTH): string[] {
  return printable(text).match(new RegExp(`\\S(?:.{0,${width - 2}}\\S)?(?!\\S)|\\S+`, "gu")) ?? [];
}
