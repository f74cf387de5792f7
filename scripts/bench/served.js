// `sumscope serve` in a process of its own, for the benchmarks of the service and the page.
import { spawn } from "node:child_process";
import { once } from "node:events";

export const TINY = [
  "--model",
  "test/fixtures/tiny/summarizer",
  "--lm",
  "test/fixtures/tiny/lm",
  "--device",
  "cpu",
];
export const JUDGE = "test/fixtures/tiny/judge";

/** @type {(flags: string[]) => Promise<{ url: string, pid?: number, stop(): void }>} */
export async function startService(flags) {
  const server = spawn(process.execPath, ["dist/cli/main.js", "serve", "--port", "0", ...flags], {
    env: { ...process.env, SUMSCOPE_TOKEN: "" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const stop = () => void server.kill();
  process.on("exit", stop);
  return { url: String(await once(server.stdout, "data")).trim(), pid: server.pid, stop };
}
