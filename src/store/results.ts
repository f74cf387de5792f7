/**
 * What one shard has produced. A document is done exactly when its record is a whole line of the records file:
 * there is no other bookkeeping that a crash could put out of step.
 */
import { appendFile, truncate } from "node:fs/promises";
import { Tinypool } from "tinypool";
import { z } from "zod";
import { messageOf, SumscopeError } from "../base/errors.js";
import { isBlank } from "../files/bytes.js";
import { exists } from "../files/paths.js";
import type { SummaryRecord } from "../record/record.js";
import { checker, type CostsLine, costsOf, type Failure, failureOf, type ShardFiles } from "./folder.js";
import { isTorn, Log, readLog, replaceLog, storedLines, valueOf } from "./log.js";

const identified = checker(z.object({ id: z.string() }), "a record");

/** Notes the ids of the finished documents in `done`, and mends a last line that was cut short. */
export async function recover({ records }: ShardFiles, done: Set<string>): Promise<void> {
  if (!(await exists(records))) return;
  for await (const line of storedLines(records)) {
    if (isTorn(line)) return truncate(records, line.offset);
    if (isBlank(line)) continue;
    let id: string;
    try {
      id = valueOf(records, line, identified).id;
    } catch (error) {
      throw new SumscopeError(
        "INVALID_INPUT",
        `${messageOf(error)} Delete that line to have its document analysed again.`,
      );
    }
    done.add(id);
    if (!line.ended) return appendFile(records, "\n");
  }
}

/** So many records go to a worker together. */
const RECORDS_PER_TASK = 16;

export class Results {
  readonly #workers = new Tinypool({
    filename: new URL("lines-worker.js", import.meta.url).href,
    execArgv: [],
    minThreads: 1,
    maxThreads: 4,
    idleTimeout: 10_000,
  });

  private constructor(
    private readonly records: Log,
    private readonly costs: Log,
    private readonly failures: Log,
    /** Failures of an earlier start that lie beyond this one's limit. */
    readonly standing: number,
  ) {}

  /** The first `rows` rows are all tried again unless they are done, so their earlier failures are dropped. */
  static async open(files: ShardFiles, done: Set<string>, rows: number): Promise<Results> {
    let standing = 0;
    async function* failures(): AsyncGenerator<Failure> {
      for await (const failure of readLog(files.failures, failureOf)) {
        if (failure.position < rows) continue;
        standing++;
        yield failure;
      }
    }
    async function* costs(): AsyncGenerator<unknown> {
      for await (const line of readLog(files.costs, costsOf, { dispensable: true }))
        if (done.has(line.id)) yield line;
    }
    await replaceLog(files.failures, failures(), files.draft);
    await replaceLog(files.costs, costs(), files.draft);
    const open = (path: string): Promise<Log> => Log.open(path, "a");
    return new Results(
      await open(files.records),
      await open(files.costs),
      await open(files.failures),
      standing,
    );
  }

  /**
   * Commits a group with one wait for the disk. Costs go first: those of a record that never arrived can be dropped,
   * but lost ones cannot be made up.
   */
  async add(group: ({ record: SummaryRecord } & Omit<CostsLine, "id">)[]): Promise<void> {
    if (group.length === 0) return;
    for (const { record, costs, kept, madeBy } of group)
      await this.costs.append({ id: record.id, costs, kept, madeBy });
    await this.costs.flush();
    const tasks: Promise<Uint8Array>[] = [];
    for (let first = 0; first < group.length; first += RECORDS_PER_TASK) {
      const records = group.slice(first, first + RECORDS_PER_TASK).map(({ record }) => record);
      tasks.push(this.#workers.run(records) as Promise<Uint8Array>);
    }
    for (const lines of await Promise.all(tasks)) await this.records.write(lines);
    await Promise.all([this.costs.sync(), this.records.sync()]);
  }

  async setAside(failures: Failure[]): Promise<void> {
    if (failures.length === 0) return;
    for (const failure of failures) await this.failures.append(failure);
    await this.failures.sync();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const log of [this.records, this.costs, this.failures]) await log[Symbol.asyncDispose]();
    await this.#workers.destroy();
  }
}
