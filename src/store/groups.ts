/** Sorts inputs into runs: those with the same settings are pooled. */
import { basename, resolve } from "node:path";
import { refuse } from "../base/errors.js";
import { pathKind } from "../files/paths.js";
import { differences } from "../options/settings.js";
import { openRecords, type RecordSet } from "./records.js";

export interface NamedRun extends RecordSet {
  name: string;
}

export async function openBySettings(paths: string[]): Promise<NamedRun[]> {
  if (paths.length === 1) return [{ name: nameOf(paths[0]), ...(await openRecords(paths)) }];
  const opened = [];
  for (const path of paths) {
    // Each path is opened twice: for its settings, then with the others that share them.
    if ((await pathKind(path)) === "pipe")
      refuse(`${path} is a pipe, and must come alone. Save it to a file.`);
    opened.push({ path, settings: (await openRecords(path)).settings });
  }
  const groups = bySettings(opened).map((group) => group.map(({ path }) => path));
  const alike = new Set(groups.map(([path]) => nameOf(path))).size < groups.length;
  return Promise.all(
    groups.map(async (group) => ({
      name: alike ? group[0] : nameOf(group[0]),
      ...(await openRecords(group)),
    })),
  );
}

export function bySettings<T extends Pick<RecordSet, "settings">>(items: T[]): T[][] {
  const groups: T[][] = [];
  for (const item of items) {
    const group = groups.find(([first]) => !differences(item.settings, first.settings));
    if (group) group.push(item);
    else groups.push([item]);
  }
  return groups;
}

function nameOf(path: string): string {
  return basename(resolve(path)).replace(/\.jsonl(\.gz)?$/i, "");
}
