import stringWidth from "string-width";
import { printable } from "../../text/printable.js";
import type { Table } from "../tables/table.js";

export function renderTables(tables: Table[]): string {
  return tables.map(renderTable).join("\n\n");
}

function renderTable({ title, head, align, rows, notes = [] }: Table): string {
  const cells = [head, ...rows].map((row) => row.map(printable));
  const widths = head.map((_, column) =>
    cells.reduce((most, row) => Math.max(most, stringWidth(row[column])), 0),
  );
  const rule = widths.map((width) => "-".repeat(width));
  const lines = cells.toSpliced(1, 0, rule).map((row) => {
    const padded = row.map((cell, column) => {
      const padding = " ".repeat(widths[column] - stringWidth(cell));
      return align[column] === "r" ? padding + cell : cell + padding;
    });
    return `  ${padded.join("  ")}`.trimEnd();
  });
  return [printable(title), ...(rows.length > 0 ? lines : []), ...notes.map(printable)].join("\n");
}
