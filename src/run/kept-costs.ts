/** A method's cost belongs to its scores, so it goes with them into a run that copies them. */
import { isDeepStrictEqual } from "node:util";
import type { Costs, SummaryRecord } from "../record/record.js";
import { isRunFolder } from "../store/folder.js";
import { openRecords } from "../store/records.js";
import type { DocumentTask } from "./outcomes.js";

/** Reads the costs of the runs among these data. The result gives those of the scores that a new record has kept. */
export async function keptCostsIn(
  paths: string[],
): Promise<(outcome: { task: DocumentTask; record: SummaryRecord; costs: Costs }) => Costs | undefined> {
  const known = new Map<string, Costs>();
  for (const path of paths) {
    if (!(await isRunFolder(path))) continue;
    for await (const { id, costs } of (await openRecords(path)).costs()) known.set(id, costs);
  }
  return ({ task: { document }, record, costs }) => {
    // No scores outlive their ablation.
    if (!("decisions" in document) || costs.ablation) return undefined;
    const kept = Object.entries(known.get(record.id) ?? {}).filter(([method]) =>
      document.decisions.some(
        ({ attribution }, i) =>
          attribution?.[method] &&
          isDeepStrictEqual(attribution[method], record.decisions[i].attribution?.[method]),
      ),
    );
    return kept.length > 0 ? Object.fromEntries(kept) : undefined;
  };
}
