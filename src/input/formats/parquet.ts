import { once } from "node:events";
import { stat } from "node:fs/promises";
import { Worker } from "node:worker_threads";
import { startWatchdog } from "../../base/watchdog.js";
import type { Fields, Known, FileRow } from "./row.js";

/**
 * Holds the known columns of one row group at a time, as they are stored, and decodes a few rows of them. A damaged
 * page can send the decoder into a loop or make it ask for gigabytes, so it runs in a worker, with limits far above
 * what a sound file needs.
 */
export async function* parquetRows(path: string, known: Known): AsyncGenerator<FileRow> {
  const megabytes = Math.ceil((await stat(path)).size / 2 ** 20);
  const worker = new Worker(new URL("parquet-worker.js", import.meta.url), {
    workerData: path,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: 512 + 32 * megabytes },
  });
  try {
    const seconds = 10 + megabytes;
    const names = await ask<string[]>(worker, undefined, seconds);
    // A column that is not read is still named, for the message that lists a row's fields.
    const blank = Object.fromEntries(names.map((name) => [name, null]));
    const columns = names.some(known) ? names.filter(known) : names.slice(0, 1);
    let item = 0;
    for (let batch; (batch = await ask<Fields[] | null>(worker, columns, seconds));) {
      for (const fields of batch)
        yield { place: { file: path, item: ++item }, fields: { ...blank, ...fields } };
    }
  } finally {
    await worker.terminate();
  }
}

async function ask<Answer>(worker: Worker, columns: string[] | undefined, seconds: number): Promise<Answer> {
  const stuck = new Error("it is damaged: a row group does not finish decoding.");
  const stopWatching = startWatchdog(seconds, () => worker.emit("error", stuck));
  try {
    worker.ref();
    worker.postMessage(columns);
    return ((await once(worker, "message")) as [Answer])[0];
  } finally {
    stopWatching();
    worker.unref(); // while its rows wait to be read
  }
}
