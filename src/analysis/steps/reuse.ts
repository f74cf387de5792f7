import { isDeepStrictEqual } from "node:util";
import { methodNamed } from "../../attribution/catalogue.js";
import type { Decision, Settings, Source, SummaryRecord } from "../../record.js";

/** What a stored record has found, as far as it holds for this source and summary under these settings. */
export function reusable(
  earlier: SummaryRecord,
  settings: Settings,
  source: Source,
  summary: number[],
): Decision[] | undefined {
  const { decisions } = earlier;
  const sameText = isDeepStrictEqual([earlier.source, decisions.map(({ id }) => id)], [source, summary]);
  const agree = (inputs: (settings: Settings) => unknown): boolean =>
    isDeepStrictEqual(inputs(earlier.settings), inputs(settings));
  if (!sameText || !agree(ablationInputs)) return undefined;

  const holds = (method: string): boolean => {
    const asked = settings.methods.includes(method);
    if (asked && !earlier.settings.methods.includes(method)) return false; // nothing says what made those scores
    return agree((s) => [methodInputs(method, s), asked && s.methodRevisions?.[method]]);
  };
  for (const decision of decisions) {
    for (const method of Object.keys(decision.attribution ?? {}))
      if (!holds(method)) forget(decision, method);
    if (settings.foil !== earlier.settings.foil) delete decision.foil;
  }
  return decisions;
}

/** The settings that a method reads. A caller's own may read any. */
function methodInputs(name: string, settings: Settings): unknown {
  const builtIn = methodNamed(name);
  const reads = builtIn ? (builtIn.reads ?? []) : (["seed", "steps", "topSentences"] as const);
  return [settings.foil, ...reads.map((setting) => settings[setting])];
}

function forget(decision: Decision, method: string): void {
  for (const field of ["attribution", "sentenceAttribution", "residual", "evaluation"] as const) {
    delete decision[field]?.[method];
    if (Object.keys(decision[field] ?? {}).length === 0) delete decision[field];
  }
  decision.unconverged = decision.unconverged?.filter((name) => name !== method);
  if (!decision.unconverged?.length) delete decision.unconverged;
}

function ablationInputs({
  model,
  lm,
  other,
  tokenizer,
  dtype,
  temperature,
  decoderStart,
}: Settings): unknown {
  const revisions = [model, lm, other, tokenizer].map((identity) => identity?.revision);
  return [revisions, dtype === "tf32" ? "fp32" : dtype, temperature, decoderStart];
}
