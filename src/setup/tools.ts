/** The outside programs that set-up needs. */
import { execFile } from "node:child_process";
import { aborted, SumscopeError } from "../base/errors.js";

export interface Tool {
  name: string;
  command: [string, ...string[]];
  remedy: string;
}

export const COMPILER: Tool = {
  name: "C++ compiler",
  command: [process.env.CXX || "c++"],
  remedy:
    "Install g++ 11 or later (apt install g++ make), or on macOS Xcode 16's tools (xcode-select --install).",
};

export const CMAKE: Tool = {
  name: "CMake",
  command: ["cmake"],
  remedy: "Install CMake 3.18 or later (apt install cmake, or brew install cmake).",
};

export const PIP: Tool = {
  name: "pip",
  command: ["python3", "-m", "pip"],
  remedy: "Install it (apt install python3-pip), or set LIBTORCH to your own copy of libtorch.",
};

/** Runs a program to its end. `output` is all that it printed. */
export function runProgram(
  [program, ...args]: string[],
  { signal, env }: { signal?: AbortSignal; env?: NodeJS.ProcessEnv } = {},
): Promise<{ ok: boolean; status: unknown; output: string }> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { signal, env, maxBuffer: 2 ** 26 }, (error, stdout, stderr) => {
      if (signal?.aborted) reject(aborted(signal));
      else resolve({ ok: !error, status: error?.code ?? 0, output: stdout + stderr });
    });
  });
}

/** The first line of the tool's own account of its version, or undefined if it does not run. */
export async function versionOf(tool: Tool): Promise<string | undefined> {
  const { ok, output } = await runProgram([...tool.command, "--version"]);
  return ok ? output.split("\n")[0] : undefined;
}

/** Names every missing tool at once, before anything is downloaded. */
export async function requireTools(tools: Tool[], need = ""): Promise<void> {
  const versions = await Promise.all(tools.map(versionOf));
  const missing = tools
    .filter((_, i) => !versions[i])
    .map((tool) => `No ${tool.name} was found. ${tool.remedy}`);
  if (missing.length > 0) throw new SumscopeError("SETUP_FAILED", [need, ...missing].join("\n").trim());
}

/** The line of a program's output that says what went wrong. */
export function firstError(output: string): string {
  const lines = output.trim().split("\n");
  return (lines.find((line) => /\berror\b/i.test(line)) ?? lines.at(-1) ?? "").trim();
}
