/** A data set into a run folder. The same call again resumes. */
import { rm } from "node:fs/promises";
import { OPEN_RULES, type OpenOptions, resolveOptions } from "../analysis/options.js";
import { refuse, SumscopeError } from "../base/errors.js";
import { tryLock, type Unlock } from "../files/lock.js";
import { checkInput, INPUT_RULES, type InputOptions } from "../input/documents.js";
import { omitRules, type OptionRules, pickOptions, validateOptions } from "../options/validate.js";
import { callback, text, whole } from "../options/values.js";
import { FORMAT } from "../record/record.js";
import { Runtime } from "../runtime/runtime.js";
import { type Failure, type Shard, shardFiles } from "../store/folder.js";
import { unwritable } from "../store/log.js";
import { Results } from "../store/results.js";
import { inheritOptions, copiedFrom, hasMaskedPath, pinsOf } from "./earlier.js";
import { checkFolder, join } from "./join.js";
import { keptCostsIn } from "./kept-costs.js";
import { explainHere, type DocumentOutcome } from "./outcomes.js";
import { checkQueueUrl } from "./queue/connection.js";
import { survey } from "./survey.js";
import { withStoredDefaults } from "./unrecorded-options.js";

/** Of this shard's rows, within the limit. */
export interface RunCounts {
  total: number;
  /** Now or earlier. */
  done: number;
  failed: number;
}

export interface RunOptions extends Omit<OpenOptions, "citeOnly">, Omit<InputOptions, "toCite"> {
  /** The run folder. */
  out: string;
  /** A `redis://` or `rediss://` URL. With it, workers do the analysis, and this process writes the folder. */
  queue?: string;
  /** The most documents in the queue at one time. Default 1,024. */
  lookAhead?: number;
  /** Called when the analysis starts, and after each row. */
  onCounts?: (counts: RunCounts) => void;
  /** Called for each row that is set aside. */
  onFailure?: (failure: Failure) => void;
}

const RUN_RULES: OptionRules<RunOptions> = {
  ...omitRules(OPEN_RULES, "citeOnly"),
  ...omitRules(INPUT_RULES, "toCite"),
  out: text.given,
  queue: text.given,
  lookAhead: whole(1).given,
  onCounts: callback,
  onFailure: callback,
};

/** Analyses the files, folders or earlier runs in `data`. Rows that are set aside are counted, not thrown. */
export async function run(data: string | string[], options: RunOptions): Promise<RunCounts> {
  const own = validateOptions("run", options ?? {}, RUN_RULES);
  const { out, queue, lookAhead = 1024, shard = { index: 0, count: 1 }, onNote, onCounts, onFailure } = own;
  const input = { ...pickOptions<InputOptions>(own, INPUT_RULES), shard };
  const { onWarning, onSummary, onCosts, ...analysis } = pickOptions<OpenOptions>(own, OPEN_RULES);
  if (analysis.judge) analysis.cite ??= true; // As on the command line, naming a judge asks for citations.
  const { signal, onProgress } = analysis;
  const paths = [data].flat();

  if (out === undefined) refuse('Option "out" expects the path of the run folder.');
  resolveOptions(analysis);
  if (queue !== undefined) checkQueue(queue, analysis);
  else if (options.lookAhead !== undefined) refuse('Option "lookAhead" needs a queue.');
  await checkInput(paths, input);
  await checkFolder(out, shard);

  const files = shardFiles(out, shard);
  const unlock = await lockShard(out, shard);
  try {
    const done = new Set<string>();
    const found = await survey(paths, input, { files, done, signal });
    const wanted = await inheritOptions(found.earlier, analysis, onNote);
    if (queue !== undefined) checkQueue(queue, wanted);
    const begun = await checkFolder(out, shard); // again: another shard may have begun it during the survey
    // A folder that does not say what was chosen stays so.
    const unrecorded = begun && !begun.options;
    const given = unrecorded ? withStoredDefaults(begun.settings, wanted, out) : wanted;
    const copied = { citations: copiedFrom(begun).citations, ...copiedFrom(found.earlier, analysis) };
    if (begun && hasMaskedPath(begun.settings) && !copied.directSteps) throw earlierPathIn(out);
    await using runtime = await Runtime.open(given, { pins: pinsOf(begun, found.earlier), copied });
    const plan = { ...runtime.plan(), ...(unrecorded && { options: undefined }) };
    const { settings, options: chosen } = plan;
    const { id } = await join({
      out,
      shard,
      settings,
      options: chosen,
      seen: found.seen(),
      whole: found.rows !== input.limit,
    });
    const keptCosts = await keptCostsIn(paths);
    await using results = await Results.open(files, done, found.rows);

    const counts = { total: found.total + results.standing, done: found.done, failed: results.standing };
    async function setAside(failures: Failure[]): Promise<void> {
      await results.setAside(failures);
      counts.failed += failures.length;
      for (const failure of failures) onFailure?.(failure);
    }
    await setAside(
      found.problems.map(({ position, id, place, problem }) => ({ position, id, ...place, reason: problem })),
    );
    onCounts?.({ ...counts });

    let groups: AsyncIterable<DocumentOutcome[]>;
    if (queue === undefined) {
      groups = explainHere(runtime, plan, found.pending(), { signal, onProgress, onSummary });
    } else {
      // The models were needed only to settle the settings.
      await runtime.close();
      const { explainOnWorkers } = await import("./queue/coordinator.js");
      const offer = { format: FORMAT, queue: `${id}-${shard.index}`, settings, options: chosen } as const;
      groups = explainOnWorkers(queue, offer, found.pending(), { signal, lookAhead, onNote });
    }
    for await (const group of groups) {
      const finished = group.filter((outcome) => "record" in outcome);
      await results.add(finished.map((outcome) => ({ ...outcome, kept: keptCosts(outcome) })));
      for (const outcome of group) {
        if ("problem" in outcome) {
          const { position, document, place } = outcome.task;
          await setAside([{ position, id: document.id, ...place, reason: outcome.problem }]);
        } else {
          counts.done++;
          // A worker sends nothing until the whole record is ready.
          if (queue !== undefined) onSummary?.(outcome.record.id, outcome.record.summary.text);
          for (const warning of outcome.warnings) onWarning?.(warning);
          onCosts?.(outcome.record.id, outcome.costs);
        }
        onCounts?.({ ...counts });
      }
    }
    return counts;
  } catch (error) {
    throw error instanceof Error && "syscall" in error ? unwritable(out, error) : error;
  } finally {
    await Promise.all([files.listing, files.pending].map((path) => rm(path, { force: true })));
    await unlock();
  }
}

function earlierPathIn(out: string): SumscopeError {
  const cause = `The run in ${out} has direct gradients computed along an earlier path, which cannot be mixed with this version's direct gradients`;
  const remedy = `To compute them again and keep the rest: sumscope run ${out} --method direct-gradients --out NEW_FOLDER`;
  return new SumscopeError("RUN_MISMATCH", `${cause}. ${remedy}`);
}

async function lockShard(out: string, shard: Shard): Promise<Unlock> {
  const unlock = await tryLock(shardFiles(out, shard).lock).catch((error) =>
    Promise.reject(unwritable(out, error)),
  );
  if (unlock) return unlock;
  const what = shard.count === 1 ? out : `shard ${shard.index}/${shard.count} of ${out}`;
  throw new SumscopeError("RUN_LOCKED", `Another process is writing ${what}. Wait for it, or stop it.`);
}

function checkQueue(url: string, { methods = [] }: OpenOptions): void {
  checkQueueUrl(url);
  if (methods.some((method) => typeof method !== "string")) {
    refuse(
      "Workers have only the built-in methods. For outside scores or methods, use --shard instead of --queue.",
    );
  }
}
