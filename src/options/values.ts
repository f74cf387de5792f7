/** The kinds of value that an option can have. Each schema's message is what the option expects. */
import { z } from "zod";

export interface Value<Given extends z.ZodType = z.ZodType, Stored extends z.ZodType = z.ZodType> {
  /** Checks what a user gives. */
  given: Given;
  /** Checks it in a record, where it may have come from a checkpoint. */
  stored: Stored;
  /** Stands for it in the help, and says how a flag's text is read. A switch has none. */
  placeholder?: string;
}

export const value = <Schema extends z.ZodType>(
  schema: Schema,
  placeholder?: string,
): Value<Schema, Schema> => ({
  given: schema,
  stored: schema,
  placeholder,
});

/** For a setting that a record may lack. Every new one is such, since stored records do lack it. */
export const optional = <Given extends z.ZodType, Stored extends z.ZodType>(
  kind: Value<Given, Stored>,
): Value<Given, z.ZodOptional<Stored>> => ({ ...kind, stored: kind.stored.optional() });

export function whole(least: number, most?: number): Value<z.ZodInt, z.ZodInt> {
  const expected = `a whole number from ${least}${most ? ` to ${most}` : " up"}`;
  return {
    given: z
      .int(expected)
      .min(least)
      .max(most ?? 2 ** 31 - 1),
    stored: z.int().nonnegative(),
    placeholder: "n",
  };
}

export function oneOf<const Choice extends string>(
  choices: readonly Choice[],
): Value<z.ZodType<Choice>, z.ZodType<Choice>> {
  return value(z.enum(choices, `one of ${choices.join(", ")}`), "name");
}

export const flag = value(z.boolean("true or false"));
export const text = value(z.string("some text").regex(/\S/), "text");
export const callback = z.instanceof(Function, { error: "a function" });

export const abortSignal = z.instanceof(AbortSignal, { error: "an AbortSignal" });

export const modelIdentity = z.object({
  name: z.string(),
  revision: z.string().describe("The hub's commit, or a SHA-256 over the files of a folder or an archive"),
});

/** A hub name, a folder or an archive. A record has the revision beside the name. */
export const model = { given: text.given, stored: modelIdentity, placeholder: "name|path" };

export function isIterable(value: unknown): boolean {
  return Symbol.iterator in Object(value) || Symbol.asyncIterator in Object(value);
}
