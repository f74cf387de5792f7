/** The side of the queue that has a device. It needs the models and the server's address, and no shared disk. */
import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import { MODEL_RULES, type ModelOptions, type Observers, PROGRESS_RULES } from "../../analysis/options.js";
import { toSumscopeError, SumscopeError } from "../../base/errors.js";
import { differences } from "../../options/settings.js";
import { omitRules, type OptionRules, validateOptions } from "../../options/validate.js";
import { callback, text } from "../../options/values.js";
import { Runtime } from "../../runtime/runtime.js";
import { carriedDtype, copiedFrom, pinsOf } from "../earlier.js";
import { spelledOut } from "../unrecorded-options.js";
import { connect, type Connection } from "./connection.js";
import { Consumer } from "./consumer.js";
import { OFFER, type Offer, offerOf } from "./protocol.js";

/** The analysis is the run's. Models named here stand in for the run's names, and must have the same weights. */
export interface WorkerOptions
  extends Omit<ModelOptions, "citeOnly">, Pick<Observers, "signal" | "onProgress"> {
  /** A `redis://` or `rediss://` URL. */
  queue: string;
  /** Return after this many seconds with nothing to do. Default: never. */
  idle?: number;
  onNote?: (message: string) => void;
  /** Called after each attempt at a document. */
  onDocument?: (id: string, problem?: string) => void;
}

const WORKER_RULES: OptionRules<WorkerOptions> = {
  ...omitRules(MODEL_RULES, "citeOnly"),
  ...PROGRESS_RULES,
  queue: text.given,
  idle: z.custom((seconds) => typeof seconds === "number" && seconds > 0, "a number of seconds above 0"),
  onNote: callback,
  onDocument: callback,
};

const POLL_MS = 250;

/** Serves one run after another. An abort hands the documents in flight back to the queue. */
export async function work(options: WorkerOptions): Promise<void> {
  const {
    queue,
    idle = Infinity,
    onNote,
    onDocument,
    ...own
  } = validateOptions("work", options ?? {}, WORKER_RULES);
  using connection = await connect(queue, own.signal);
  let consumer: Consumer | undefined;
  let busyAt = Date.now();
  onNote?.("Waiting for a run.");
  try {
    while (Date.now() - busyAt < idle * 1000) {
      const offer = await currentOffer(connection);
      if (offer && offer.queue !== consumer?.queue) {
        await consumer?.end();
        const runtime = await openFor(offer, own);
        onNote?.(`Serving a run of ${offer.settings.model.name}.`);
        consumer = new Consumer(
          connection,
          offer.queue,
          runtime,
          { ...runtime.plan(), options: offer.options },
          onDocument,
        );
        busyAt = Date.now();
      }
      await setTimeout(POLL_MS);
      if (consumer?.fault) throw consumer.fault;
      if (consumer?.wasBusy()) busyAt = Date.now();
    }
  } finally {
    await consumer?.end();
  }
}

async function currentOffer({ redis, ask }: Connection): Promise<Offer | undefined> {
  const text = await ask(redis.get(OFFER));
  try {
    return text === null ? undefined : offerOf(JSON.parse(text));
  } catch (error) {
    throw toSumscopeError(error, "QUEUE_FAILED", "Cannot serve the run in the queue");
  }
}

async function openFor(offer: Offer, own: Omit<WorkerOptions, "queue">): Promise<Runtime> {
  const { settings, options = spelledOut(settings) } = offer;
  const dtype = carriedDtype(settings.dtype);
  const runtime = await Runtime.open(
    { ...options, dtype, methods: settings.methods, ...own },
    { pins: pinsOf(offer), copied: copiedFrom(offer) },
  );
  const difference = differences(runtime.plan().settings, settings);
  if (!difference) return runtime;
  await runtime.close();
  throw new SumscopeError(
    "RUN_MISMATCH",
    `This worker cannot process the run in the queue: its ${difference}.`,
  );
}
