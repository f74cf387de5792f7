/** A benchmark's measurements. In a file they outlive the process: a line of conditions, then a line for each. */
import { truncate } from "node:fs/promises";
import { z } from "zod";
import { SumscopeError } from "../base/errors.js";
import { tryLock } from "../files/lock.js";
import { differences, type Settings, settingsSchema } from "../options/settings.js";
import { checker } from "../store/folder.js";
import { Log, storedLines, unwritable, valueOf } from "../store/log.js";
import { trialSchema } from "./trial.js";

export const PROTOCOLS = ["decision", "summary"] as const;
export type Protocol = (typeof PROTOCOLS)[number];

/** All the methods on one document. They are kept or lost together, so a ratio's two sides come from one sitting. */
const measurementSchema = z.object({
  /** Its position in the data, and a digest of its content. */
  document: z.string(),
  protocol: z.enum(PROTOCOLS),
  sourceTokens: z.number(),
  decisions: z.number(),
  /** For each method, unless there is no decision. */
  trials: z.array(trialSchema),
});

export type Measurement = z.infer<typeof measurementSchema>;

/** What must stay the same for measurements to be pooled. */
export interface Conditions {
  settings: Settings;
  timing: Record<string, unknown>;
}

const measurementOf = checker(measurementSchema, "a measurement");
const conditionsOf = checker(
  z.object({ settings: settingsSchema, timing: z.record(z.string(), z.unknown()) }),
  "the start of a file of `sumscope bench two-stage`, so give --out another name",
);

export class Measurements {
  readonly #known = new Map<string, Measurement>();
  #log?: Log;
  #unlock?: () => Promise<void>;

  /** Without a path, they are kept in memory alone. */
  static async open(conditions: Conditions, path?: string): Promise<Measurements> {
    const measurements = new Measurements();
    try {
      if (path !== undefined) await measurements.#resume(path, conditions);
      return measurements;
    } catch (error) {
      await measurements[Symbol.asyncDispose]();
      throw error;
    }
  }

  get(document: string, protocol: Protocol): Measurement | undefined {
    return this.#known.get(`${document} ${protocol}`);
  }

  async add(measurement: Measurement): Promise<void> {
    this.#known.set(`${measurement.document} ${measurement.protocol}`, measurement);
    await this.#log?.append(measurement);
    await this.#log?.sync();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#log?.[Symbol.asyncDispose]();
    await this.#unlock?.();
  }

  async #resume(path: string, conditions: Conditions): Promise<void> {
    this.#unlock = await tryLock(path).catch((error) => Promise.reject(unwritable(path, error)));
    if (!this.#unlock) throw new SumscopeError("RUN_LOCKED", `Another process is writing ${path}.`);
    let begun = false;
    for await (const line of storedLines(path)) {
      if (!begun) requireSame(conditions, valueOf(path, line, conditionsOf), path);
      if (!line.ended) await truncate(path, line.offset);
      else if (begun) await this.add(valueOf(path, line, measurementOf));
      else begun = true;
    }
    this.#log = await Log.open(path, "a");
    if (!begun) await this.#log.append(conditions);
  }
}

function requireSame({ settings, timing }: Conditions, stored: Conditions, path: string): void {
  const name = Object.keys(timing).find((name) => timing[name] !== stored.timing[name]);
  const difference = name
    ? `${name} is ${String(timing[name])}, not ${String(stored.timing[name])}`
    : differences(settings, stored.settings);
  if (!difference) return;
  const remedy = "Resume with the same options on the same kind of machine, or use a new file.";
  throw new SumscopeError(
    "RUN_MISMATCH",
    `These are not the conditions of ${path}: ${difference}. ${remedy}`,
  );
}
