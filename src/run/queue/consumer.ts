import { setTimeout } from "node:timers/promises";
import type { Job } from "bullmq";
import type { Plan } from "../../analysis/plan.js";
import { messageOf, SumscopeError } from "../../base/errors.js";
import type { NamedInput } from "../../input/documents.js";
import type { Runtime } from "../../runtime/runtime.js";
import { type DocumentResult, resultOf } from "../outcomes.js";
import type { Connection } from "./connection.js";
import { ATTEMPTS, PREFIX } from "./protocol.js";

/** A document is handed on about 15 s after its worker dies. */
const TIMING = { lockDuration: 10_000, lockRenewTime: 2500, stalledInterval: 2500, drainDelay: 1 };
const HAND_BACK_MS = 3000;

/** So many documents failing with no success between them point to the machine, not to the documents. */
const MOST_FAILURES_IN_A_ROW = 5;

/** Takes one run's documents from the queue. It owns the runtime. */
export class Consumer {
  fault?: SumscopeError;
  private readonly worker;
  private readonly running;
  private readonly ending = new AbortController();
  private readonly failing = new Set<string>();
  private inFlight = 0;
  private finishedSome = false;

  constructor(
    private readonly connection: Connection,
    readonly queue: string,
    private readonly runtime: Runtime,
    private readonly plan: Plan,
    private readonly onDocument?: (id: string, problem?: string) => void,
  ) {
    this.worker = new connection.bullmq.Worker<NamedInput, DocumentResult>(
      queue,
      (job, token) => this.attempt(job, token),
      {
        connection: connection.redis,
        prefix: PREFIX,
        concurrency: runtime.concurrency,
        maxStalledCount: ATTEMPTS - 1,
        autorun: false,
        ...TIMING,
      },
    );
    this.worker.on("error", () => {}); // It reconnects by itself, and `ask` notices a server that stays away.
    this.running = this.worker.run().catch(() => {});
  }

  /** Since the last call. */
  wasBusy(): boolean {
    const busy = this.inFlight > 0 || this.finishedSome;
    this.finishedSome = false;
    return busy;
  }

  /** Stops taking documents, and hands back those in flight. */
  async end(): Promise<void> {
    await this.worker.pause(true);
    this.ending.abort();
    // BullMQ's own graceful close would wait for ever on a server that is away.
    await Promise.race([this.running, setTimeout(HAND_BACK_MS, undefined, { ref: false })]);
    await this.worker.close(true);
    await this.runtime.close();
  }

  private async attempt(job: Job<NamedInput, DocumentResult>, token?: string): Promise<DocumentResult> {
    const { id } = job.data;
    this.inFlight++;
    try {
      const result = await resultOf(this.runtime, this.plan, job.data, { signal: this.ending.signal });
      this.failing.clear();
      this.onDocument?.(id, "problem" in result ? result.problem : undefined);
      return result;
    } catch (error) {
      if (this.ending.signal.aborted) {
        await job.moveToWait(token);
        throw new this.connection.bullmq.WaitingError();
      }
      this.onDocument?.(id, messageOf(error));
      if (this.failing.add(id).size >= MOST_FAILURES_IN_A_ROW) {
        const message = `${this.failing.size} documents in a row have failed on this worker: ${messageOf(error)}`;
        this.fault = new SumscopeError("ENGINE_FAILED", message, { cause: error });
        void this.end();
      }
      throw error;
    } finally {
      this.inFlight--;
      this.finishedSome = true;
    }
  }
}
