import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

export const BIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Runs Node in a child process. `status` is the exit status, or the signal that ended it. */
export function node(args, { input = "", env = {}, cwd } = {}) {
  return new Promise((resolve) => {
    const options = { env: { ...process.env, FORCE_COLOR: "0", ...env }, cwd, maxBuffer: 2 ** 28 };
    const child = execFile(process.execPath, args, options, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

export const sumscope = (args, options) => node([BIN, ...args], options);
