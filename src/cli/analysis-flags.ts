/** The flags that every command which loads a model shares. Their values are checked by the library. */
import { type Command, InvalidArgumentError, Option } from "commander";
import type { OpenOptions } from "../analysis/options.js";
import { METHOD_OPTIONS } from "../attribution/catalogue.js";
import { list, number } from "./values.js";

function bytes(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([KMG])(?:i?B)?$/i.exec(text) ?? [];
  if (!unit) throw new InvalidArgumentError("Expected a size with its unit, such as 512MB or 4GB.");
  return Math.ceil(Number(amount) * 1024 ** ("KMG".indexOf(unit.toUpperCase()) + 1));
}

function decisions(text: string): string | number[] {
  return /^\d[\d, ]*$/.test(text) ? list(text).map(Number) : text;
}

const MODEL_FLAGS = [
  new Option("--model <name|path>", "the summarizer (default: facebook/bart-large-cnn)"),
  new Option("--lm <name|path>", "the language model (default: that of the summarizer's family)"),
  new Option("--other <name|path>", "a second summarizer, read with no source"),
  new Option("--judge <name|path>", "the entailment model of citations (default: facebook/bart-large-mnli)"),
  new Option("--tokenizer <name|path>", "serves a folder that has no tokenizer"),
  new Option("--base <name|path>", "the base of an adapter (default: the one that it names)"),
  new Option("--preset <name>", "the paper's models and settings: paper-cnndm or paper-xsum"),
];

const DEVICE_FLAGS = [
  new Option(
    "--device <name>",
    "cpu, cuda, cuda:N, cuda:0,cuda:1 or cuda:all (default: cuda if there is a GPU)",
  ),
  new Option("--dtype <name>", "fp32, tf32, fp16 or bf16 (default: fp32 on a CPU, tf32 on CUDA)"),
  new Option("--threads <n>", "CPU threads (default: one for each core)").argParser(number),
  new Option(
    "--batch-size <n>",
    "the most rows in one pass (default: 100 for occlusion, else by tokens)",
  ).argParser(number),
  new Option("--memory <size>", "the working memory of one pass, such as 4GB").argParser(bytes),
];

const SUMMARY_FLAGS = [
  new Option("--prompt <text>", "frames the source, which stands at {text} (default: the family's)"),
  new Option("--beams <n>", "beams of the search (default: the checkpoint's)").argParser(number),
  new Option("--min-length <n>", "the shortest summary, in tokens").argParser(number),
  new Option("--max-length <n>", "the longest summary, in tokens").argParser(number),
  new Option(
    "--max-source-tokens <n>",
    "cut the source here, counting the prompt and control tokens",
  ).argParser(number),
];

const ABLATION_FLAGS = [
  new Option("--verbatim", "hand the text to the model untouched"),
  new Option("--temperature <t>", "of the distributions compared (default: 0.5)").argParser(number),
  new Option("--decoder-start <kind>", "model, or bare as in the paper (default: model)"),
  new Option("--fusion", "search sentence pairs for the hard decisions"),
  new Option("--cite", "also store each summary sentence's citations, support and words to check"),
];

const ATTRIBUTION_FLAGS = [
  new Option("--method <a,b>", "such as occlusion, integrated-gradients or s+occlusion").argParser(list),
  new Option("--scores <file>", "scores made by another tool, as JSON Lines"),
  new Option("--decisions <which>", "ctx, all, or numbers from 0 (default: ctx)").argParser(decisions),
  new Option("--target <text>", "only the decisions that spell these words"),
  new Option("--sample <n>", "draw this many decisions in each document").argParser(number),
  new Option("--same-decisions", "those that the run given as data has scores for"),
  new Option("--foil <text>", "explain why the token was chosen and not this"),
  ...Object.entries(METHOD_OPTIONS).map(([name, option]) => {
    const flag = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    return new Option(`--${flag} <n>`, `${option.help} (default: ${option.default})`).argParser(number);
  }),
  new Option("--evaluate", "measure each method's faithfulness with the four tests"),
];

const GROUPS = {
  Models: MODEL_FLAGS,
  Summary: SUMMARY_FLAGS,
  Analysis: ABLATION_FLAGS,
  Attribution: ATTRIBUTION_FLAGS,
  Device: DEVICE_FLAGS,
};

type Group = keyof typeof GROUPS;

/** Adds the named groups of flags, or all of them. */
export function addAnalysisFlags(command: Command, groups = Object.keys(GROUPS) as Group[]): Command {
  for (const group of groups) {
    for (const option of GROUPS[group]) command.addOption(option.helpGroup(`${group}:`));
  }
  return command;
}

/** The library's options for the flags that were given. A command that `inherits` may get methods elsewhere. */
export async function analysisOptionsOf(
  command: Command,
  { inherits = false, unnamed }: { inherits?: boolean; unnamed?: string[] } = {},
): Promise<OpenOptions> {
  const flags = command.opts<Record<string, unknown>>();
  const names = Object.values(GROUPS).flatMap((group) => group.map((option) => option.attributeName()));
  const { method, scores, ...options } = Object.fromEntries(
    names.filter((name) => name in flags).map((name) => [name, flags[name]]),
  ) as OpenOptions & { method?: string[]; scores?: string };

  if (options.judge && command.options.some(({ long }) => long === "--cite")) options.cite = true;
  options.methods = method ?? unnamed;
  if (scores) {
    const { readScores } = await import("../attribution/outside-scores.js");
    options.methods = [...(method ?? []), ...(await readScores(scores))];
  }
  const { requireMethod, resolveOptions } = await import("../analysis/options.js");
  const resolved = resolveOptions(options);
  if (!inherits) requireMethod(resolved);
  return options;
}
