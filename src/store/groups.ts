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
      refuse(`${path} is a pipe, so it must be the only input. Save it to a file.`);
    opened.push({ path, settings: (await openRecords(path)).settings });
  }
  const groups = bySettings(opened).map((group) => group.map(({ path }) => path));
  const names = labelsOf(groups.map(([path]) => path));
  return Promise.all(groups.map(async (group, i) => ({ name: names[i], ...(await openRecords(group)) })));
}

/** Returns the given labels, or else the runs' own names. If two runs have one name, their paths serve. */
export function labelsOf(paths: string[], given?: readonly string[]): string[] {
  if (given && given.length !== paths.length)
    refuse(`Option "labels" needs one label for each of the ${paths.length} runs, but has ${given.length}.`);
  const names = paths.map(nameOf);
  return [...(given ?? (new Set(names).size < names.length ? paths : names))];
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
