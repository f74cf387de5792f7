/**
 * One pass over the data before any analysis. It finds the bad rows, and copies the documents that this shard
 * still has to do, so a pipe serves as well as a file and no later change to the data can reach the run.
 */
import { aborted } from "../base/errors.js";
import type { Place } from "../files/place.js";
import {
  earlierRecord,
  type DataSetRow,
  type InputOptions,
  inShard,
  readDataSetRows,
} from "../input/documents.js";
import type { ShardFiles } from "../store/folder.js";
import { Log, readLog } from "../store/log.js";
import { recover } from "../store/results.js";
import type { Earlier } from "./earlier.js";
import { documentDigest, type Seen, unlessDuplicate } from "./listing.js";
import type { DocumentTask } from "./outcomes.js";

export interface Survey {
  /** Over all shards. */
  rows: number;
  /** Of this shard: its rows, and those of them that are done. */
  total: number;
  done: number;
  /** The first record, if the data are an earlier analysis. */
  earlier?: Earlier;
  seen(): AsyncIterable<Seen>;
  /** This shard's bad rows, and its documents that are still to do. */
  problems: Extract<DataSetRow, { problem: string }>[];
  pending(): AsyncGenerator<DocumentTask>;
}

export async function survey(
  paths: string[],
  options: InputOptions,
  { files, done, signal }: { files: ShardFiles; done: Set<string>; signal?: AbortSignal },
): Promise<Survey> {
  const found: Survey = {
    rows: 0,
    total: 0,
    done: 0,
    seen: () => readLog(files.listing, (value) => value as Seen),
    problems: [],
    pending: () => readLog(files.pending, (value) => value as DocumentTask),
  };
  await recover(files, done);
  const ids = new Map<string, Place>();
  await using listing = await Log.open(files.listing, "w");
  await using pending = await Log.open(files.pending, "w");

  for await (const read of readDataSetRows(paths, options)) {
    if (signal?.aborted) throw aborted(signal);
    const entry = unlessDuplicate(read, ids);
    const document = "document" in entry ? entry.document : undefined;
    await listing.append({
      place: entry.place,
      ...(document && { id: document.id, digest: documentDigest(document) }),
    });
    found.rows++;
    if (document) found.earlier ??= earlierRecord(document);
    if (!inShard(entry.position, options.shard)) continue;
    found.total++;
    if ("problem" in entry) found.problems.push(entry);
    else if (done.has(entry.document.id)) found.done++;
    else await pending.append(entry);
  }
  await Promise.all([listing.flush(), pending.flush()]);
  return found;
}
