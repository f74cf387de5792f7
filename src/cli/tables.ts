/** For the commands whose result is tables. */
import { type Command, Option } from "commander";
import type { Table } from "../render/tables/table.js";
import { print } from "./output.js";

export interface TableFlags {
  json?: true;
  latex?: true;
}

export function addTableFlags(command: Command): Command {
  return command
    .option("--json", "print one JSON object")
    .addOption(new Option("--latex", "print tables for a paper").conflicts("json"));
}

export async function printTables(
  result: object,
  tables: Table[],
  { json, latex }: TableFlags,
): Promise<void> {
  if (json) return print(JSON.stringify(result));
  if (latex) return print((await import("../render/latex.js")).renderLatex(tables));
  return print((await import("../render/terminal/table.js")).renderTables(tables));
}
