/** Reads records back, from run folders and from the output of `explain --json`. It needs no model. */
import { createHash } from "node:crypto";
import { realpath } from "node:fs/promises";
import { SumscopeError } from "../base/errors.js";
import { addCost } from "../engine/meter.js";
import { bytesOf, isBlank, type Line, displayName } from "../files/bytes.js";
import { exists, pathKind } from "../files/paths.js";
import { describePlace } from "../files/place.js";
import { differences } from "../options/settings.js";
import type { Provenance } from "../record/provenance.js";
import { type Costs, recordSchema, type Settings, type SummaryRecord } from "../record/record.js";
import { digestOf } from "./digest.js";
import * as folder from "./folder.js";
import { isTorn, readLog, storedLines, valueOf } from "./log.js";

export interface RunStatus {
  done: number;
  /** How many rows were set aside. */
  failed: number;
  /** The first 100 of them. The run folder lists all. */
  failures: folder.Failure[];
  /** Rows that are neither done nor set aside, those of missing shards among them. */
  missing: number;
  /** The shards that were never started, such as `2/4`. */
  missingShards: string[];
}

/** Records that share their settings. */
export interface RecordSet {
  settings: Settings;
  /** Streams the records. Files can be read again and again; a pipe only once. */
  records(): AsyncIterable<SummaryRecord>;
  /** Only run folders have costs. Those of scores that were copied from an earlier run count too. */
  costs(): AsyncIterable<{ id: string; costs: Costs; shard?: string; madeBy?: Provenance }>;
  /** For a pipe, ask after reading the records. */
  status(): Promise<RunStatus>;
}

const MOST_FAILURES = 100;

export const recordOf = folder.checker(
  recordSchema,
  "a record of `sumscope explain --json` or `sumscope run`",
);

/** Opens run folders, files of records and `-` as one set. Refuses to pool different settings. */
export async function openRecords(paths: string | string[]): Promise<RecordSet> {
  const files = new Map<string, RecordFile>();
  const runs = new Map<string, StoredRun>();
  const claims: { path: string; settings: Settings }[] = [];

  for (const path of [paths].flat()) {
    const kind = await pathKind(path);
    const key = kind === "pipe" ? path : await realpath(path);
    if (kind === "folder") {
      const run = await openRun(path);
      runs.set(key, run);
      claims.push({ path, settings: run.manifest.settings });
      for (const { records } of run.started.values())
        files.set(await realpath(records), new RecordFile(records));
    } else if (!files.has(key)) {
      const file = new RecordFile(path, kind === "pipe");
      files.set(key, file);
      claims.push({ path, settings: (await file.first()).settings });
    }
  }

  const [first] = claims;
  if (!first) throw new SumscopeError("INVALID_OPTION", "Give a run folder or a file of records.");
  function agree(where: string, settings: Settings): void {
    const difference = differences(settings, first.settings);
    if (!difference) return;
    const message = `${where} cannot be pooled with ${displayName(first.path)}: its ${difference}.`;
    throw new SumscopeError("RUN_MISMATCH", message);
  }
  for (const { path, settings } of claims) agree(displayName(path), settings);

  async function* records(): AsyncGenerator<SummaryRecord> {
    // A run folder holds each document once. Anything else may hold one twice, and it would count double.
    const seen = claims.length > 1 || runs.size === 0 ? new Map<string, string>() : undefined;
    for (const file of files.values()) {
      for await (const line of file.lines()) {
        const record = valueOf(file.path, line, recordOf);
        const where = describePlace({ file: file.path, line: line.number });
        agree(where, record.settings);
        const key = seen ? digestOf([record.id, record.source.text, record.summary.text]) : "";
        const earlier = seen?.get(key);
        if (earlier) {
          const message = `${where} repeats "${record.id}" of ${earlier}. Pool only runs that do not overlap.`;
          throw new SumscopeError("INVALID_INPUT", message);
        }
        seen?.set(key, where);
        yield record;
      }
    }
  }

  async function* costs(): ReturnType<RecordSet["costs"]> {
    for (const run of runs.values()) {
      const { shards } = run.manifest;
      for (const [index, files] of run.started)
        for await (const { id, costs, kept = {}, madeBy } of readLog(files.costs, folder.costsOf, {
          dispensable: true,
        })) {
          for (const [method, cost] of Object.entries(kept))
            addCost((costs[method] ??= { seconds: 0, passes: 0, gflop: 0 }), cost);
          yield {
            id,
            costs,
            ...(madeBy && shards > 1 && { shard: `${index}/${shards}` }),
            ...(madeBy && { madeBy }),
          };
        }
    }
  }

  const status = (): Promise<RunStatus> => statusOf([...runs.values()], files);
  return { settings: first.settings, records, costs, status };
}

/** Such as `3 set aside, 40 missing, shard 1/2 never started`. Undefined if nothing is lacking. */
export function describeGaps({ failed, missing, missingShards: shards }: RunStatus): string | undefined {
  const gaps = [
    failed > 0 && `${failed} set aside`,
    missing > 0 && `${missing} missing`,
    shards.length > 0 && `shard${shards.length > 1 ? "s" : ""} ${shards.join(", ")} never started`,
  ];
  return gaps.filter(Boolean).join(", ") || undefined;
}

class RecordFile {
  /** Of the last complete reading. */
  private tally?: { whole: number; torn: number };
  private pipe?: { head: Line; rest: AsyncGenerator<Line> };

  constructor(
    readonly path: string,
    private readonly isPipe = false,
  ) {}

  async first(): Promise<SummaryRecord> {
    const rest = this.read();
    const head = await rest.next();
    try {
      if (head.done)
        throw new SumscopeError("INVALID_INPUT", `There are no records in ${displayName(this.path)}.`);
      const record = valueOf(this.path, head.value, recordOf);
      if (this.isPipe) this.pipe = { head: head.value, rest };
      return record;
    } finally {
      if (!this.pipe) await rest.return(undefined);
    }
  }

  async *lines(): AsyncGenerator<Line> {
    if (!this.isPipe) return yield* this.read();
    if (!this.pipe)
      throw new SumscopeError(
        "INVALID_INPUT",
        `${displayName(this.path)} can be read only once. Save it to a file.`,
      );
    const { head, rest } = this.pipe;
    this.pipe = undefined;
    try {
      yield head;
      yield* rest;
    } finally {
      await rest.return(undefined);
    }
  }

  /** Agrees with what `lines` last gave, even if a live run has written more since. */
  async count(): Promise<{ whole: number; torn: number }> {
    const lines = this.lines();
    while (!this.tally) await lines.next();
    return this.tally;
  }

  private async *read(): AsyncGenerator<Line, void> {
    const tally = { whole: 0, torn: 0 };
    for await (const line of storedLines(this.path)) {
      if (isBlank(line)) continue;
      const kind = isTorn(line) ? "torn" : "whole";
      tally[kind]++;
      if (kind === "whole") yield line;
    }
    this.tally = tally;
  }
}

interface StoredRun {
  path: string;
  manifest: folder.Manifest;
  /** By the shard's index. */
  started: Map<number, folder.ShardFiles>;
}

async function openRun(path: string): Promise<StoredRun> {
  const run: StoredRun = { path, manifest: await folder.readManifest(path), started: new Map() };
  for (let index = 0; index < run.manifest.shards; index++) {
    const files = folder.shardFiles(path, { index, count: run.manifest.shards });
    if (await exists(files.records)) run.started.set(index, files);
  }
  return run;
}

async function statusOf(runs: StoredRun[], files: Map<string, RecordFile>): Promise<RunStatus> {
  const status: RunStatus = { done: 0, failed: 0, failures: [], missing: 0, missingShards: [] };
  const loose = new Map(files);
  for (const parts of await byDataSet(runs)) {
    const { rows, shards } = parts[0].manifest;
    let settled = 0;
    for (const shard of parts.flatMap((run) => [...run.started.values()])) {
      const key = await realpath(shard.records);
      const { whole } = await files.get(key)!.count();
      loose.delete(key);
      status.done += whole;
      settled += whole;
      for await (const failure of readLog(shard.failures, folder.failureOf)) {
        if (status.failed++ < MOST_FAILURES) status.failures.push(failure);
        settled++;
      }
    }
    status.missing += Math.max(0, rows - settled);
    for (let index = 0; index < shards; index++) {
      if (!parts.some((run) => run.started.has(index))) status.missingShards.push(`${index}/${shards}`);
    }
  }
  for (const file of loose.values()) {
    const { whole, torn } = await file.count();
    status.done += whole;
    status.missing += torn;
  }
  return status;
}

/** Machines that share no disk write their shards to folders of their own. Those list the same input. */
async function byDataSet(runs: StoredRun[]): Promise<StoredRun[][]> {
  if (runs.length === 1) return [runs];
  const groups = new Map<string, StoredRun[]>();
  for (const run of runs) {
    const hash = createHash("sha256").update(`${run.manifest.shards}`);
    for await (const chunk of bytesOf(folder.listingPath(run.path))) hash.update(chunk);
    const key = hash.digest("hex");
    groups.set(key, [...(groups.get(key) ?? []), run]);
  }
  return [...groups.values()];
}
