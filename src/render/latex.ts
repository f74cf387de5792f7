import { printable } from "../text/printable.js";
import type { Table } from "./tables/table.js";

const PREAMBLE = "% Needs \\usepackage{booktabs} and \\usepackage[T1]{fontenc}.";

const COMMANDS: Record<string, string> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "…": "\\dots{}",
  Δ: "$\\Delta$",
  "∅": "$_\\emptyset$",
};

/** Renders tables as LaTeX, to paste into a paper. */
export function renderLatex(tables: Table[]): string {
  return [PREAMBLE, ...tables.filter(({ rows }) => rows.length > 0).map(renderTable)].join("\n\n");
}

function renderTable({ title, head, align, rows, notes = [] }: Table): string {
  const environment = align.includes("p") ? "table*" : "table";
  const line = (cells: string[]): string => `    ${cells.map(escape).join(" & ")} \\\\`;
  return [
    `\\begin{${environment}}`,
    "  \\centering\\small",
    `  \\begin{tabular}{${align.replaceAll("p", "p{0.22\\linewidth}")}}`,
    "    \\toprule",
    line(head),
    "    \\midrule",
    ...rows.map(line),
    "    \\bottomrule",
    "  \\end{tabular}",
    `  \\caption{${escape([`${title}.`, ...notes].join(" "))}}`,
    `\\end{${environment}}`,
  ].join("\n");
}

function escape(text: string): string {
  return printable(text).replace(/./gsu, (character) => {
    if (character in COMMANDS) return COMMANDS[character];
    if ("#$%&_{}".includes(character)) return `\\${character}`;
    // At the start of a row, LaTeX would read these characters as arguments of the preceding command.
    if ("[*".includes(character)) return `{${character}}`;
    if (/[ -~¡-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž‘’“”–—€]/.test(character)) return character;
    // pdfLaTeX stops at a character that its fonts lack.
    return `<U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}>`;
  });
}
