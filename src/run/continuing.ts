import { given, type OpenOptions, PRESETS, requireMethod } from "../analysis/options.js";
import { methodNamed } from "../attribution/catalogue.js";
import type { Method } from "../attribution/method.js";
import type { Settings } from "../record.js";
import { optionsOf } from "./options.js";

/** An earlier run's settings are the defaults of a run that builds on it, and its methods are kept. */
export function continuing(earlier: Settings | undefined, options: OpenOptions): OpenOptions {
  const all = earlier ? inherit(earlier, options) : options;
  requireMethod(all);
  return all;
}

function inherit(earlier: Settings, options: OpenOptions): OpenOptions {
  const { decisions, target, sample, sameDecisions, ...inherited } = optionsOf(earlier);
  // A new foil asks another question, which not every method can answer.
  const sameQuestion = (options.foil ?? earlier.foil) === earlier.foil;
  const replaced =
    options.methods?.flatMap((method) => (typeof method === "string" ? [] : method.name)) ?? [];
  const kept = sameQuestion ? earlier.methods.filter((name) => !replaced.includes(name)) : [];
  const choosesAnew =
    kept.length === 0 ||
    (options.decisions ?? options.target ?? options.sample ?? options.sameDecisions) !== undefined;
  return {
    ...inherited,
    ...(!choosesAnew && { decisions, target, sample, sameDecisions }),
    ...(options.preset && PRESETS[options.preset]),
    ...given(options),
    methods: [
      ...kept.map((name) => (methodNamed(name) ? name : storedOnly(name, earlier))),
      ...(options.methods ?? []),
    ],
  };
}

/** Stands for outside scores or a caller's method, of which only the results are at hand. */
function storedOnly(name: string, { methodRevisions }: Settings): Method {
  return {
    name,
    revision: methodRevisions?.[name],
    attribute() {
      throw new Error(
        "the earlier run has no scores for these decisions and settings. Give the method or --scores again.",
      );
    },
  };
}
