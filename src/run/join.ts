/** Starts a run folder, or checks that a process belongs in it. Shards that start together take turns here. */
import { randomUUID } from "node:crypto";
import { readdir } from "node:fs/promises";
import { SumscopeError } from "../base/errors.js";
import { VERSION } from "../base/version.js";
import { withLock } from "../files/lock.js";
import { differences } from "../options/settings.js";
import { FORMAT } from "../record/record.js";
import type { Shard } from "../store/folder.js";
import * as folder from "../store/folder.js";
import { readLog, replaceLog } from "../store/log.js";
import type { Earlier } from "./earlier.js";
import { mergeListing, readListing, type Seen } from "./listing.js";

/** What needs neither the data nor a model to be refused. */
export async function checkFolder(out: string, shard: Shard): Promise<folder.Manifest | undefined> {
  const names = await readdir(out).catch((): string[] => []);
  if (await folder.isRunFolder(out)) {
    const manifest = await folder.readManifest(out);
    if (manifest.shards === shard.count) return manifest;
    const how = manifest.shards === 1 ? "without --shard" : `with --shard i/${manifest.shards}`;
    throw new SumscopeError("RUN_MISMATCH", `The run in ${out} was begun ${how}. Resume it in the same way.`);
  }
  // Only a start that was cut short leaves our files without run.json, and then only the list of rows.
  const taken = names.find(
    (name) =>
      /^(records|costs|failures).*\.jsonl$/.test(name) || (name === "rows.jsonl" && !names.includes(".work")),
  );
  if (!taken) return undefined;
  throw new SumscopeError(
    "RUN_MISMATCH",
    `${out} holds ${taken} but no run.json. Use an empty or new folder.`,
  );
}

export interface Joining extends Earlier {
  out: string;
  shard: Shard;
  seen: AsyncIterable<Seen>;
  whole: boolean;
}

export function join({ out, shard, settings, options, seen, whole }: Joining): Promise<folder.Manifest> {
  return withLock(folder.workPath(out, "run.lock"), async () => {
    const before = await checkFolder(out, shard);
    const difference = before && differences(settings, before.settings);
    if (difference) {
      const remedy = "Resume with the run's settings, or use a new folder.";
      throw new SumscopeError(
        "RUN_MISMATCH",
        `These are not the settings of the run in ${out}: ${difference}. ${remedy}`,
      );
    }

    async function failed(position: number): Promise<boolean> {
      const { failures } = folder.shardFiles(out, { index: position % shard.count, count: shard.count });
      for await (const failure of readLog(failures, folder.failureOf)) {
        if (failure.position === position) return true;
      }
      return false;
    }

    const manifest: folder.Manifest = {
      format: FORMAT,
      version: before ? undefined : VERSION,
      id: randomUUID(),
      settings,
      options,
      shards: shard.count,
      ...before,
      rows: 0,
      whole: whole || Boolean(before?.whole),
    };
    async function* rows(): AsyncGenerator<folder.ListedRow> {
      const comparison = { listedWhole: Boolean(before?.whole), seenWhole: whole, failed };
      const listing = before ? readListing(folder.listingPath(out)) : (async function* () {})();
      for await (const row of mergeListing(listing, seen, comparison)) {
        manifest.rows++;
        yield row;
      }
    }
    const { draft } = folder.shardFiles(out, shard);
    await replaceLog(folder.listingPath(out), rows(), draft);
    if (manifest.rows !== before?.rows || manifest.whole !== before.whole) {
      await replaceLog(folder.manifestPath(out), [manifest], draft);
    }
    return manifest;
  });
}
