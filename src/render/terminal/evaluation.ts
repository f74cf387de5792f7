import type { EvaluationTables } from "../../evaluation/tables.js";
import { costTables, testTables } from "../tables/evaluation.js";
import { renderTables } from "./table.js";

/** Renders the tables of the four tests, and then the costs. */
export function renderEvaluation(tables: EvaluationTables): string {
  return renderTables([...testTables(tables), ...costTables(tables)]);
}
