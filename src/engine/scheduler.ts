import { performance } from "node:perf_hooks";
import { aborted, toSumscopeError, RowFailure, type SumscopeError } from "../base/errors.js";
import type { Cost } from "../record/record.js";
import type { Job, Operation, JobResult } from "./addon.js";
import { type Batch, type Kind, nextBatch, type Size, type Waiting } from "./batches.js";
import type { Call } from "./call.js";
import type { Runner } from "./engine.js";
import { KeptSources } from "./kept-sources.js";
import type { Limits } from "./limits.js";
import { addCost, type Meter } from "./meter.js";
import { Usage } from "./usage.js";

export interface Answer<Output> {
  output: Output;
  cost: Cost;
}

type AnyKind = Kind<Operation, unknown, unknown>;

/** What one `submit` asked for. */
interface Submission extends Waiting<QueuedRow> {
  meter: Meter;
  answers: Answer<unknown>[];
  unanswered: number;
  resolve(answers: Answer<unknown>[]): void;
  reject(error: SumscopeError): void;
}

interface QueuedRow extends Size {
  task: Submission;
  index: number;
  input: unknown;
}

/** The tasks that may share a batch. */
interface Queue {
  kind: AnyKind;
  tasks: Submission[];
  /** How many other batches have gone since it last grew. */
  passedOver: number;
}

/**
 * A search stops gathering when it has not grown for so many other batches, or for so long on an idle device. Each is at least the size of the largest search so far: the successors of its documents are on their way.
 */
const GATHERING_LIMITS = { batches: 8, milliseconds: 50, forExpected: 2000 };
/** After a failed allocation, the memory limit doubles again each time that so many batches have succeeded. */
const BATCHES_TO_RECOVER = 16;
const PROGRESS_INTERVAL_MS = 200;

/** An interactive call gets this many times the share of the device that a document of a data set gets. */
const INTERACTIVE_SHARE = 8;

/**
 * When a call would be done if all had their shares: weighted fair queueing. Lower goes first. So a small call is not
 * held up by another's whole plan, and since the clock only rises, later calls cannot pass a large one for ever.
 */
function rankOf({ start = 0, flop, interactive }: Call): number {
  return start + (interactive ? flop : INTERACTIVE_SHARE * flop);
}

/** Collects the work of all documents. Each time the device has room for a job, it makes the most urgent batch. */
export class Scheduler {
  readonly #queues = new Map<unknown, Queue>();
  /** The calls in each batch on the device. */
  readonly #running = new Map<Call[], Job<JobResult>>();
  #usage = new Usage();
  /** Those that have asked for something, and have not ended. */
  readonly #calls = new Set<Call>();
  /** Those that have begun, and have asked for nothing yet. */
  readonly #expected = new Set<Call>();
  /** The arithmetic that each call would have had so far, with equal shares. */
  #clock = 0;
  #memoryShare = 1;
  #successes = 0;
  #largestSearch = 0;
  #lastActive = 0;
  #waking = false;
  /** The kept sources that the engine has yet to be told to free. */
  readonly #released: number[] = [];
  readonly keptSources: KeptSources;

  constructor(
    private readonly runner: Runner,
    readonly limits: Limits,
  ) {
    this.keptSources = new KeptSources(limits, (number) => {
      this.#released.push(number);
      this.#wake();
    });
  }

  /** Tells of a call that has begun, and is still reading its document. A search will wait for it. */
  expect(call: Call): void {
    this.#expected.add(call);
    call.signal.addEventListener("abort", () => this.#expected.delete(call));
  }

  /** An answer for each input. They may run in several batches, beside those of other calls. */
  submit<O extends Operation, Input, Output>(
    kind: Kind<O, Input, Output>,
    inputs: readonly Input[],
    meter: Meter,
  ): Promise<Answer<Output>[]> {
    return new Promise((resolve, reject) => {
      const { call } = meter;
      const limits = this.#currentLimits();
      const task = {
        call,
        meter,
        rows: [],
        answers: [],
        unanswered: inputs.length,
        resolve,
        reject,
      } as Submission;
      if (inputs.length === 0) return resolve([]);
      task.rows = inputs.map((input, index) => {
        const { tokens, bytes, sourceBytes, flop, passes } = kind.size(input, limits);
        meter.expect(flop);
        return { tokens, bytes, sourceBytes, flop, passes, task, index, input };
      });
      if (call.start === undefined) {
        call.start = this.#clock;
        this.#expected.delete(call);
        if (!call.signal.aborted) this.#calls.add(call);
        call.signal.addEventListener("abort", () => this.#end(call));
      }
      this.#enqueue(kind, task);
    });
  }

  /** What has run since the last call. */
  takeUsage(): Usage {
    const usage = this.#usage;
    this.#usage = new Usage();
    return usage;
  }

  #currentLimits(): Limits {
    return { ...this.limits, memory: (this.limits.memory - this.keptSources.bytes) * this.#memoryShare };
  }

  #enqueue(kind: AnyKind, task: Submission): void {
    const key = kind.key ?? task;
    const queue = this.#queues.get(key) ?? { kind, tasks: [], passedOver: 0 };
    this.#queues.set(key, queue);
    queue.tasks.push(task);
    queue.passedOver = 0;
    this.#lastActive = idleTime();
    this.#wake();
  }

  /** Plans only after this turn of the event loop, so that all that is submitted in it can share batches. */
  #wake(): void {
    if (this.#waking) return;
    this.#waking = true;
    setImmediate(() => {
      this.#waking = false;
      if (this.#released.length > 0) void this.#freeSources();
      while (this.#running.size < this.limits.jobs && this.#startBatch());
    });
  }

  async #freeSources(): Promise<void> {
    try {
      await this.runner.submit("release", { kept: Int32Array.from(this.#released.splice(0)) }).result;
    } catch {
      // This fails only when the engine is closed, and closing has freed them already.
    }
  }

  #startBatch(): boolean {
    const queues = this.#queuesByRank();
    for (const queue of queues) {
      const { kind, tasks } = queue;
      if (this.#wouldDelay(tasks[0].call)) return false;
      const limits = this.#currentLimits();
      const batch = nextBatch(tasks, kind, limits);
      if (batch.fill < 1 && this.#gathers(queue, queues)) continue;

      if (kind.gathers) this.#largestSearch = Math.max(this.#largestSearch, batch.rows.length);
      for (const { task } of batch.rows) task.rows.shift();
      for (const other of queues) other.passedOver++;
      void this.#run(kind, batch, limits);
      return true;
    }
    if (queues.length > 0 && this.#running.size === 0)
      setTimeout(() => this.#wake(), GATHERING_LIMITS.milliseconds);
    return false;
  }

  /** Drops what is done or cancelled, and sorts the rest. */
  #queuesByRank(): Queue[] {
    const byRank = (a: Submission, b: Submission): number => rankOf(a.call) - rankOf(b.call);
    for (const [key, queue] of this.#queues) {
      for (const task of queue.tasks) if (task.call.signal.aborted) fail(task, aborted(task.call.signal));
      queue.tasks = queue.tasks.filter(({ rows }) => rows.length > 0).sort(byRank);
      if (queue.tasks.length === 0) this.#queues.delete(key);
    }
    return [...this.#queues.values()].sort((a, b) => byRank(a.tasks[0], b.tasks[0]));
  }

  /** Whether a more urgent interactive call is on the device. A batch put behind it would hold up its next step. */
  #wouldDelay(call: Call): boolean {
    return [...this.#running.keys()].some((calls) =>
      calls.some((other) => other.interactive && rankOf(other) < rankOf(call)),
    );
  }

  #gathers({ kind, tasks, passedOver }: Queue, all: Queue[]): boolean {
    if (!kind.gathers || tasks.some(({ call }) => call.interactive)) return false;
    const busy = this.#running.size > 0 || all.some((queue) => !queue.kind.gathers);
    if (busy) return passedOver < Math.max(GATHERING_LIMITS.batches, this.#largestSearch);
    const longestWait =
      this.#expected.size > 0 ? GATHERING_LIMITS.forExpected : GATHERING_LIMITS.milliseconds;
    return idleTime() - this.#lastActive < Math.max(longestWait, this.#largestSearch);
  }

  async #run(kind: AnyKind, batch: Batch<QueuedRow>, limits: Limits): Promise<void> {
    const { rows } = batch;
    const calls = [...new Set(rows.map(({ task }) => task.call))];
    const inputs = rows.map(({ input }) => input);
    try {
      const job = this.runner.submit(kind.operation, kind.request(inputs, limits));
      this.#running.set(calls, job);
      const outcome = await follow(job, rows);
      const bytes = Math.max(batch.bytes, kind.logitBytes?.(inputs, limits) ?? 0);
      this.#answer(kind, { ...batch, bytes }, outcome, kind.split(outcome.values, inputs));
      if (++this.#successes % BATCHES_TO_RECOVER === 0)
        this.#memoryShare = Math.min(1, 2 * this.#memoryShare);
    } catch (error) {
      const failure = toSumscopeError(error, "ENGINE_FAILED", "The engine failed");
      if (failure.code === "OUT_OF_MEMORY") this.#retrySmaller(kind, batch, failure);
      else for (const { task } of rows) fail(task, failure);
    } finally {
      this.#running.delete(calls);
      this.#lastActive = idleTime();
      this.#wake();
    }
  }

  #end(call: Call): void {
    this.#calls.delete(call);
    for (const [calls, job] of this.#running) if (calls.every(({ signal }) => signal.aborted)) job.cancel();
  }

  #answer(
    kind: AnyKind,
    { rows, bytes, fill }: Batch<QueuedRow>,
    { seconds, peakBytes }: JobResult,
    outputs: unknown[],
  ): void {
    const usage = this.#usage;
    const flop = totalFlop(rows);
    this.#clock += flop / Math.max(1, this.#calls.size);
    usage.count(kind.operation, { batches: 1, rows: rows.length, fill });
    usage.plannedBytes = Math.max(usage.plannedBytes, bytes);
    if (rows[0].passes > 0) usage.largestBatch = Math.max(usage.largestBatch, rows.length);
    const beyondLimit = rows.length === 1 ? (rows[0].sourceBytes ?? 0) : 0;
    for (const { stage, call } of metersOf(rows)) {
      usage.notePeak(stage, peakBytes);
      call.peakBytes = Math.max(call.peakBytes, peakBytes - beyondLimit);
    }
    rows.forEach(({ task, index, passes, flop: own }, i) => {
      const cost = { seconds: (seconds * own) / flop, passes, gflop: own / 1e9 };
      addCost(usage, cost);
      usage.noteWork(task.meter.stage, cost.gflop);
      task.answers[index] = { output: outputs[i], cost };
      if (--task.unanswered === 0) task.resolve(task.answers);
    });
  }

  /** Lowers the memory limit to half of what failed, and puts the rows back. */
  #retrySmaller(kind: AnyKind, { rows, bytes }: Batch<QueuedRow>, failure: SumscopeError): void {
    const share = Math.min(this.#memoryShare, bytes / 2 / this.limits.memory);
    const limits = { ...this.limits, memory: this.limits.memory * share };
    if (rows.length === 1 && kind.size(rows[0].input, limits).bytes >= bytes) {
      const remedy = "Read less of the source (--max-source-tokens), or use a smaller --dtype";
      const message = `even one row does not fit in memory. ${remedy}`;
      return fail(rows[0].task, new RowFailure("OUT_OF_MEMORY", message, { cause: failure }));
    }
    this.#memoryShare = share;
    this.#successes = 0;
    for (const row of rows.toReversed()) {
      const { task } = row;
      const { bytes, sourceBytes } = kind.size(row.input, limits);
      task.rows.unshift({ ...row, bytes, sourceBytes });
      if (!this.#queues.get(kind.key ?? task)?.tasks.includes(task)) this.#enqueue(kind, task);
    }
  }
}

/** The milliseconds for which this thread has had nothing to do. While it works, documents may be on their way. */
function idleTime(): number {
  return performance.eventLoopUtilization().idle;
}

function fail(task: Submission, error: SumscopeError): void {
  task.rows = [];
  task.reject(error);
}

function totalFlop(rows: QueuedRow[]): number {
  return rows.reduce((sum, row) => sum + row.flop, 0);
}

function metersOf(rows: QueuedRow[]): Meter[] {
  return [...new Set(rows.map(({ task }) => task.meter))];
}

/** Shows a job's progress on its rows' meters. If nobody listens, the main thread sleeps through it. */
async function follow(job: Job<JobResult>, rows: QueuedRow[]): Promise<JobResult> {
  const meters = metersOf(rows).filter(({ report }) => report);
  if (meters.length === 0) return job.result;
  let shown = 0;
  function show(fraction: number): void {
    if (fraction === shown) return;
    for (const { task, flop } of rows) task.meter.advance((fraction - shown) * flop);
    for (const meter of meters) meter.show();
    shown = fraction;
  }
  const watch = setInterval(
    () => show(Math.min(job.flop() / totalFlop(rows), 0.99)),
    PROGRESS_INTERVAL_MS,
  ).unref();

  try {
    const outcome = await job.result;
    show(1);
    return outcome;
  } catch (error) {
    show(0);
    throw error;
  } finally {
    clearInterval(watch);
  }
}
