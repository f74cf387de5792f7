/** What a stored record may keep. A stage's result holds while the settings that it reads do. */
import { isDeepStrictEqual } from "node:util";
import { methodNamed } from "../attribution/catalogue.js";
import { differences, isOptional, settingsReadBy } from "../options/settings.js";
import { CHECK_REVISION } from "../options/table.js";
import {
  type Decision,
  type Settings,
  type Source,
  type SummaryRecord,
  type Token,
} from "../record/record.js";
import { resplit, type SplitText, splitText } from "../text/source.js";

// Each also reads the source, and all but the first the summary.
const [SEARCH, ABLATION, CITATIONS] = (["search", "ablation", "citations"] as const).map(settingsReadBy);

/** Beside the ablation's. A caller's own method may read any method's setting that every record has. */
function inputsOf(method: string): string[] {
  const builtIn = methodNamed(method);
  const own = builtIn ? (builtIn.reads ?? []) : settingsReadBy("method").filter((name) => !isOptional(name));
  return [...settingsReadBy("scores"), ...own];
}

/** Its sentences stay as they were split, unless the text is now to be cleaned. */
export function keptSplit({ settings, source }: SummaryRecord, verbatim: boolean): SplitText {
  return settings.verbatim && !verbatim ? splitText(source.text, false) : resplit(source);
}

/** A summary is always kept. If the model wrote it, this says why it would not write it under these settings. */
export function whyNotGenerated(
  earlier: SummaryRecord,
  settings: Settings,
  source: Source,
): string | undefined {
  const sameSource = isDeepStrictEqual(earlier.source.tokens, source.tokens);
  return (
    differences(settings, earlier.settings, SEARCH) ??
    (sameSource ? undefined : "the source is read otherwise")
  );
}

export function keptCitations(
  earlier: SummaryRecord,
  record: SummaryRecord,
): Pick<SummaryRecord["summary"], "sentences" | "unchecked"> | undefined {
  const inputs = ({ source, summary }: SummaryRecord): unknown[] => [
    source.text,
    summary.text,
    summary.given,
  ];
  const same =
    isDeepStrictEqual(inputs(earlier), inputs(record)) &&
    !differences(
      record.settings,
      earlier.settings,
      record.settings.citing === CHECK_REVISION ? CITATIONS : ["judge", "citing"],
    );
  const { sentences, unchecked } = earlier.summary;
  return same && sentences ? { sentences, ...(unchecked && { unchecked }) } : undefined;
}

/** The decisions, with all that still holds of them, if their ablation does. */
export function keptDecisions(
  earlier: SummaryRecord,
  settings: Settings,
  source: Source,
  summary: Token[],
): Decision[] | undefined {
  const { decisions } = earlier;
  const agree = (inputs: string[]): boolean => !differences(settings, earlier.settings, inputs);
  const sameSummary =
    decisions.length === summary.length && decisions.every(({ id }, i) => id === summary[i].id);
  const sameSource = isDeepStrictEqual(
    { ...earlier.source, layout: undefined },
    { ...source, layout: undefined },
  );
  if (!sameSummary || !sameSource || !agree(ABLATION)) return undefined;

  function holds(method: string): boolean {
    // Scores that are not asked for ride along, unless an option that made them is now said to be another.
    if (!settings.methods.includes(method))
      return agree(inputsOf(method).filter((name) => name === "foil" || name in settings));
    const sameRevision = earlier.settings.methodRevisions?.[method] === settings.methodRevisions?.[method];
    return earlier.settings.methods.includes(method) && sameRevision && agree(inputsOf(method));
  }
  const stored = new Set(decisions.flatMap(({ attribution = {} }) => Object.keys(attribution)));
  const outdated = [...stored].filter((method) => !holds(method));
  const sameFoil = agree(["foil"]);
  for (const decision of decisions) {
    for (const method of outdated) forget(decision, method);
    if (!sameFoil) delete decision.foil;
  }
  return decisions;
}

/** Drops all the methods' results, and the foil that they were for. */
export function forgetScores(decision: Decision): void {
  for (const method of Object.keys(decision.attribution ?? {})) forget(decision, method);
  delete decision.foil;
}

function forget(decision: Decision, method: string): void {
  for (const field of ["attribution", "sentenceAttribution", "residual", "evaluation"] as const) {
    delete decision[field]?.[method];
    if (Object.keys(decision[field] ?? {}).length === 0) delete decision[field];
  }
  decision.unconverged = decision.unconverged?.filter((name) => name !== method);
  if (!decision.unconverged?.length) delete decision.unconverged;
}
