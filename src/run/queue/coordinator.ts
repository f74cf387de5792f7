/** The side of the queue that has the data and the run folder. */
import { setTimeout } from "node:timers/promises";
import type { Job } from "bullmq";
import type { NamedInput } from "../../input/documents.js";
import { documentDigest } from "../listing.js";
import type { DocumentOutcome, DocumentResult, DocumentTask } from "../outcomes.js";
import { connect } from "./connection.js";
import { ATTEMPTS, OFFER, type Offer, PREFIX } from "./protocol.js";

const POLL_MS = 100;
const QUIET_MS = 10_000;

// Runs that share a server take turns. An offer lapses 15 s after its coordinator dies.
const IF_OURS = `local held = redis.call("GET", KEYS[1])
  if held and cjson.decode(held).queue ~= ARGV[1] then return 0 end`;
const RENEW = `${IF_OURS} redis.call("SET", KEYS[1], ARGV[2], "EX", 15) return 1`;
const WITHDRAW = `${IF_OURS} return redis.call("DEL", KEYS[1])`;

export interface Coordination {
  signal?: AbortSignal;
  lookAhead: number;
  onNote?: (message: string) => void;
}

/**
 * Has workers analyse the tasks, and gives the outcomes in groups as they arrive. A job leaves the server only after its
 * outcome was taken, and is named after its document, so a restarted coordinator finds what was done meanwhile.
 */
export async function* explainOnWorkers(
  url: string,
  offer: Offer,
  tasks: AsyncGenerator<DocumentTask>,
  options: Coordination,
): AsyncGenerator<DocumentOutcome[]> {
  using connection = await connect(url, options.signal);
  const { bullmq, redis, ask } = connection;
  const queue = new bullmq.Queue<NamedInput, DocumentResult>(offer.queue, {
    connection: redis,
    prefix: PREFIX,
    // Nothing listens to the events, which would each hold a copy of a record.
    streams: { events: { maxLen: 1 } },
  });
  queue.on("error", () => {}); // The same error fails the command that met it.
  const window = new Map<string, DocumentTask>();
  let lastHeard = Date.now();
  let told = false;

  async function fill(): Promise<void> {
    while (window.size < options.lookAhead) {
      const next = await tasks.next();
      if (next.done) break;
      window.set(`row-${next.value.position}-${documentDigest(next.value.document)}`, next.value);
    }
    // Asking the server each time also replaces the jobs that it lost in a restart.
    const queued = new Set(await ask(queue.getRanges(["waiting", "active", "completed", "failed"], 0, -1)));
    const missing = [...window].filter(([jobId]) => !queued.has(jobId));
    const jobs = missing.map(([jobId, { document }]) => ({
      name: "explain",
      data: document,
      opts: { jobId, attempts: ATTEMPTS },
    }));
    if (jobs.length > 0) await ask(queue.addBulk(jobs));
  }

  try {
    for (await fill(); window.size > 0; await fill()) {
      const ourTurn = await ask(redis.eval(RENEW, 1, OFFER, offer.queue, JSON.stringify(offer)));
      const finished = (await ask(queue.getRanges(["completed", "failed"], 0, -1, true))).filter((id) =>
        window.has(id),
      );
      const jobs = (await ask(Promise.all(finished.map((id) => queue.getJob(id))))).filter(
        (job) => job?.finishedOn,
      ) as Job<NamedInput, DocumentResult>[];
      if (jobs.length > 0) {
        yield jobs.map((job) => ({ task: window.get(job.id!)!, ...(job.returnvalue ?? jobFailureOf(job)) }));
        for (const job of jobs) window.delete(job.id!);
        await ask(Promise.all(jobs.map((job) => queue.remove(job.id!))));
        lastHeard = Date.now();
      }
      if (finished.length === 0) await setTimeout(POLL_MS);
      if (!told && Date.now() - lastHeard > QUIET_MS && (await ask(queue.getActiveCount())) === 0) {
        told = true;
        options.onNote?.(
          ourTurn
            ? "No worker has taken a document yet. Start workers with `sumscope worker --queue URL`."
            : "The workers are busy with another run. This run is next.",
        );
      }
    }
    await ask(redis.eval(WITHDRAW, 1, OFFER, offer.queue));
    await ask(queue.obliterate({ force: true }));
  } finally {
    await tasks.return(undefined);
    await ask(queue.close()).catch(() => {});
  }
}

function jobFailureOf({ failedReason }: Job): DocumentResult {
  const reason = failedReason.includes("stalled") ? "Its worker died." : failedReason;
  return { problem: `It failed ${ATTEMPTS} times, lastly because: ${reason}` };
}
