/** The flags that every command which loads a model shares. Their values are checked by the library. */
import { type Command, InvalidArgumentError, Option } from "commander";
import type { OpenOptions } from "../analysis/options.js";
import { OPTION_DEFINITIONS, type OptionDefinition, type Group, GROUPS } from "../options/table.js";
import { warn } from "./output.js";
import { list, number } from "./values.js";

function bytes(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([KMG])(?:i?B)?$/i.exec(text) ?? [];
  if (!unit) throw new InvalidArgumentError("Expected a size with its unit, such as 512MB or 4GB.");
  return Math.ceil(Number(amount) * 1024 ** ("KMG".indexOf(unit.toUpperCase()) + 1));
}

function decisions(text: string): string | number[] {
  return /^\d[\d, ]*$/.test(text) ? list(text).map(Number) : text;
}

/** By an option's placeholder. Any other is text. */
const PARSERS: Record<string, ((text: string, earlier: never) => unknown) | undefined> = {
  n: number,
  size: bytes,
  "a,b": list,
  which: decisions,
};

function flagOf(name: string, { flag, placeholder, help, default: plain, group }: OptionDefinition): Option {
  const spelling = flag || name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  const shown = plain === undefined || plain === false ? "" : ` (default: ${plain})`;
  const option = new Option(`--${spelling}${placeholder ? ` <${placeholder}>` : ""}`, help + shown).helpGroup(
    `${group}:`,
  );
  const parse = PARSERS[placeholder ?? ""];
  return parse ? option.argParser(parse as never) : option;
}

/** Adds the flags of these groups, or of all, and those of any options that are named. */
export function addAnalysisFlags(
  command: Command,
  wanted: readonly (Group | keyof OpenOptions)[] = GROUPS,
): Command {
  for (const group of GROUPS) {
    for (const [name, entry] of OPTION_DEFINITIONS) {
      if (
        entry.group === group &&
        entry.flag !== false &&
        wanted.some((one) => one === group || one === name)
      )
        command.addOption(flagOf(name, entry));
    }
  }
  if (wanted.includes("Attribution"))
    command.addOption(
      new Option("--scores <file>", "scores made by another tool, as JSON Lines").helpGroup("Attribution:"),
    );
  return command;
}

/** The library's options for the flags that were given. A command that `inherits` may get methods elsewhere. */
export async function analysisOptionsOf(
  command: Command,
  { inherits = false, unnamed }: { inherits?: boolean; unnamed?: string[] } = {},
): Promise<OpenOptions> {
  const flags = command.opts<Record<string, unknown> & { scores?: string }>();
  const given = OPTION_DEFINITIONS.filter(([, { group }]) => group).map(([name, { flag }]) => {
    const key = (flag || name).replace(/^no-/, "");
    // Commander gives a negated flag the default `true`, which the user did not choose.
    return [name, command.getOptionValueSource(key) === "default" ? undefined : flags[key]];
  });
  const options = Object.fromEntries(given.filter(([, value]) => value !== undefined)) as OpenOptions;

  if (options.judge && command.options.some(({ long }) => long === "--cite")) options.cite = true;
  if (flags.scores) {
    const { readScores } = await import("../attribution/outside-scores.js");
    options.methods = [...(options.methods ?? []), ...(await readScores(flags.scores))];
  }
  options.methods ??= unnamed;
  const { requireMethod, resolveOptions } = await import("../analysis/options.js");
  const resolved = resolveOptions(options);
  if (!inherits) requireMethod(resolved);
  return options;
}

/** Leaves flags out of `--help`. The command still accepts them, so that one set of flags can be given to several commands. */
export function hideFlags(command: Command, isUnused: (flag: Option) => boolean): Command {
  for (const flag of command.options.filter(isUnused)) flag.hideHelp();
  return command;
}

/** Warns of flags that the user gave, and that the command accepts only because it shares them with others. */
export function warnOfUnusedFlags(
  command: Command,
  isUnused: (flag: Option) => boolean,
  reason: string,
): void {
  const unused = command.options.filter(
    (flag) => isUnused(flag) && command.getOptionValue(flag.attributeName()) !== undefined,
  );
  if (unused.length > 0) warn(`${reason}, and ignores ${unused.map(({ long }) => long).join(", ")}.`);
}
