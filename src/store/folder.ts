/** The files of a run folder, and what each holds. docs/runs.md describes them for other programs. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { firstIssue, SumscopeError } from "../base/errors.js";
import { unreadable } from "../files/bytes.js";
import { exists } from "../files/paths.js";
import { storedOptionsSchema, settingsSchema } from "../options/settings.js";
import { provenanceSchema } from "../record/provenance.js";
import { FORMAT } from "../record/record.js";

/** One of `count` equal parts of a data set. `index` counts from 0. */
export interface Shard {
  index: number;
  count: number;
}

const count = z.int().nonnegative();

const manifestSchema = z.object({
  format: z.literal(FORMAT),
  /** Of the sumscope that began the run. Version 0.1 left it out. */
  version: z.string().optional(),
  /** Drawn when the folder is made. It names the run's queue. */
  id: z.string(),
  settings: settingsSchema,
  /** What the user gave. Versions 0.1 and 0.2 left it out. */
  options: storedOptionsSchema.optional(),
  shards: z.int().positive(),
  /** The rows of the data set that are asked for, over all shards. */
  rows: count,
  /** False if a limit kept the end of the data set from being seen. */
  whole: z.boolean(),
});

/** A row of the data set. One that is set aside before any analysis has no digest. */
const listedSchema = z.object({ id: z.string().optional(), digest: z.string().optional() });

const failureSchema = z.object({
  position: count,
  id: z.string().optional(),
  file: z.string(),
  line: count.optional(),
  item: count.optional(),
  reason: z.string(),
});

const byStage = z.record(
  z.string(),
  z.object({ seconds: z.number(), passes: z.number(), gflop: z.number() }),
);
const costsSchema = z.object({
  id: z.string(),
  costs: byStage,
  /** What the scores cost that were copied from an earlier run. */
  kept: byStage.optional(),
  /** Versions 0.1 and 0.2 left it out. */
  madeBy: provenanceSchema.optional(),
});

export type Manifest = z.infer<typeof manifestSchema>;
export type ListedRow = z.infer<typeof listedSchema>;
/** A row that was set aside: its place in the data set and in its file, and why. */
export type Failure = z.infer<typeof failureSchema>;
export type CostsLine = z.infer<typeof costsSchema>;

/** Makes a check that throws one plain sentence. A later format is named as such, whatever else has changed. */
export function checker<T>(schema: z.ZodType<T>, what: string): (value: unknown) => T {
  return (value) => {
    const { data, error } = schema.safeParse(value);
    if (!error) return data;
    const { format } = Object(value) as { format?: unknown };
    if (typeof format === "number" && format > FORMAT) {
      throw new Error(
        `It is in format ${format}, and this version reads format ${FORMAT}. Upgrade sumscope.`,
      );
    }
    throw new Error(`It is not ${what} (${firstIssue(error)}).`);
  };
}

export const listedOf = checker(listedSchema, "a row's id and digest");
export const failureOf = checker(failureSchema, "a failure");
export const costsOf = checker(costsSchema, "a document's costs");
const manifestOf = checker(manifestSchema, "the description of a run");

export const manifestPath = (folder: string): string => join(folder, "run.json");
export const listingPath = (folder: string): string => join(folder, "rows.jsonl");
/** Locks and drafts, which mean nothing once their process has ended. */
export const workPath = (folder: string, name: string): string => join(folder, ".work", name);

export type ShardFiles = Record<
  "records" | "costs" | "failures" | "lock" | "listing" | "pending" | "draft",
  string
>;

export function shardFiles(folder: string, { index, count }: Shard): ShardFiles {
  const suffix = count === 1 ? "" : `-${String(index).padStart(String(count).length, "0")}-of-${count}`;
  return {
    records: join(folder, `records${suffix}.jsonl`),
    costs: join(folder, `costs${suffix}.jsonl`),
    failures: join(folder, `failures${suffix}.jsonl`),
    lock: workPath(folder, `shard${suffix}.lock`),
    listing: workPath(folder, `listing${suffix}`),
    pending: workPath(folder, `pending${suffix}`),
    draft: workPath(folder, `draft${suffix}`),
  };
}

export function isRunFolder(path: string): Promise<boolean> {
  return exists(manifestPath(path));
}

export async function readManifest(folder: string): Promise<Manifest> {
  if (!(await isRunFolder(folder))) {
    throw new SumscopeError("INVALID_INPUT", `${folder} is not a run folder: it has no run.json.`);
  }
  try {
    return manifestOf(JSON.parse(await readFile(manifestPath(folder), "utf8")));
  } catch (error) {
    throw unreadable(manifestPath(folder), error);
  }
}
