import { once } from "node:events";
import { stat } from "node:fs/promises";
import { Worker } from "node:worker_threads";
import type { Fields, Row } from "./row.js";

/**
 * Holds one row group at a time. The hub writes groups of 1,000 rows. A damaged page can send the decoder into a
 * loop or make it ask for gigabytes, so it runs in a worker, with limits far above what a sound file needs.
 */
export async function* parquetRows(path: string): AsyncGenerator<Row> {
  const megabytes = Math.ceil((await stat(path)).size / 2 ** 20);
  const worker = new Worker(new URL("parquet-worker.js", import.meta.url), {
    workerData: path,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: 512 + 32 * megabytes },
  });
  try {
    let item = 0;
    for (let group; (group = await nextGroup(worker, 10 + megabytes));) {
      for (const fields of group) yield { place: { file: path, item: ++item }, fields };
    }
  } finally {
    await worker.terminate();
  }
}

async function nextGroup(worker: Worker, seconds: number): Promise<Fields[] | null> {
  // Ticks are counted, since a clock would also run while the process is suspended.
  const stuck = new Error("it is damaged: a row group does not finish decoding.");
  const watch = setInterval(() => --seconds === 0 && worker.emit("error", stuck), 1000);
  try {
    worker.postMessage("next");
    return ((await once(worker, "message")) as [Fields[] | null])[0];
  } finally {
    clearInterval(watch);
    worker.unref(); // while its rows wait to be read
  }
}
