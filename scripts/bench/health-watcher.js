// A worker that asks a service's health route again and again, and reports the milliseconds of each answer.
import { setTimeout } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";

const ask = async () => (await fetch(`${workerData}/health`)).json();

await ask(); // The first call also loads the client.
for (; ; await setTimeout(50)) {
  const asked = performance.now();
  await ask();
  parentPort?.postMessage(Math.round(performance.now() - asked));
}
