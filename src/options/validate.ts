/** The one way in which the public entries check their options. An entry refuses every option that it does not use. */
import { inspect } from "node:util";
import type { z } from "zod";
import { refuse } from "../base/errors.js";

/**
 * A schema for each option of a type, so that the compiler notices an option that has none. A schema's error message
 * says what the option expects, such as "a whole number from 1 up".
 */
export type OptionRules<Options> = { readonly [Name in keyof Options]-?: z.ZodType };

/** JSON cannot show a bigint, a function or a cycle. */
const shown = (value: unknown): string =>
  typeof value === "string" ? JSON.stringify(value) : inspect(value, { breakLength: Infinity });

/** Checks each option by itself. The result lacks the options that are undefined, so that they cannot hide a default. */
export function validateOptions<Options extends object>(
  entry: string,
  options: Options,
  rules: OptionRules<NoInfer<Options>>,
): Options {
  if (typeof options !== "object" || options === null) refuse("Options must be given as an object.");
  const schemas = new Map<string, z.ZodType>(Object.entries(rules));
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    const schema =
      schemas.get(name) ??
      refuse(`Unknown option "${name}" for ${entry}(). Use ${[...schemas.keys()].join(", ")}.`);
    const expected = schema.safeParse(value).error?.issues[0].message;
    if (expected) refuse(`Option "${name}" expects ${expected}, but got ${shown(value)}.`);
  }
  return pickOptions(options, rules);
}

/** Returns those of the options that the rules cover, apart from undefined ones. */
export function pickOptions<Options extends object>(options: Options, rules: OptionRules<Options>): Options {
  const entries = Object.entries(options).filter(([name, value]) => value !== undefined && name in rules);
  return Object.fromEntries(entries) as Options;
}

/** Returns the rules without those of some options, which the entry then refuses. */
export function omitRules<Rules extends object, Name extends keyof Rules & string>(
  rules: Rules,
  ...names: Name[]
): Omit<Rules, Name> {
  const kept = Object.entries(rules).filter(([name]) => !names.some((omitted) => omitted === name));
  return Object.fromEntries(kept) as Omit<Rules, Name>;
}
