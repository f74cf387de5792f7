/** The wording that describes a word's results, shared by the terminal, the tables and the page. */
import { hundredths, isLikely, knownBy, raisesToken } from "../ablation/findings.js";
import type { ChangedWord } from "../analysis/what-if.js";
import { hasFindings, LEAST_SUPPORT, verdictOf } from "../check/finding.js";
import type { ReviewedSpan } from "../check/review/review.js";
import type { CitedSentence, Decision, Mode, ScoreKind, Settings, Unchecked } from "../record/record.js";
import type { RunComparison } from "../studies/compare.js";
import type { ModeStatistics } from "../studies/modes.js";
import { controlOf, type Guessed } from "../text/controls.js";
import { visible } from "../text/printable.js";
import { formatCount, percent } from "./tables/table.js";

/**
 * A mode compares whole distributions, so these texts describe the models' predictions at a position, never
 * the token there.
 */
export const MODE_GUIDE: Record<Mode, { name: string; meaning: string }> = {
  CTX: {
    name: "Depends on the article",
    meaning: "The prediction here changes when the article is taken away.",
  },
  LM: { name: "Needs no article", meaning: "With no article, both models predict much the same here." },
  PT: {
    name: "Like the language model",
    meaning: "With no article, only the language model predicts much the same here.",
  },
  FT: {
    name: "A habit of the summarizer",
    meaning: "With no article, only the summarizer predicts much the same here.",
  },
  OTHER: { name: "In between", meaning: "The predictions here lie between the regions." },
};
export const HARD = "no one sentence is enough";
export const UNPROBED = "the sentences were not probed";
export const ADD_PROBING = "To add the probing, run again on these records without --no-probing.";

/** Descriptions of the PT and FT tokens that the corresponding model actually predicts. */
export const KNOWN = {
  PT: "With no article, the language model predicts the token, and the summarizer does not",
  FT: "With no article, the summarizer predicts the token, and the language model does not",
};

export function standInNote({ lm, model, chat }: Settings): string {
  const ancestry =
    lm.revision === model.revision
      ? `PT and FT compare ${model.name} with itself, continuing the summary with no prompt. To learn what ` +
        "fine-tuning taught it, give --lm the model that it was fine-tuned from."
      : `PT and FT compare with ${lm.name}. These modes show what training taught ${model.name} only if it was ` +
        "fine-tuned from that model; otherwise that model is only a stand-in, and you can name a better one with --lm.";
  const style =
    "In a chat model, FT can reflect the model's writing style, and not only text that it memorized.";
  return chat ? `${ancestry} ${style}` : ancestry;
}

export function formatProbability(value: number): string {
  return hundredths(value) === 0 ? "<0.01" : (hundredths(value) / 100).toFixed(2);
}

/**
 * Truncates to two decimals, for a number that must not be rounded across a threshold, such as a support or a
 * distance.
 */
export function cutFigure(value: number): string {
  const nearest = Number(value.toFixed(2));
  return (nearest > value ? nearest - 0.01 : nearest).toFixed(2);
}

/** Formats a word's score with its sign, or as a rank from 1 if the method only ranks words. */
export function scoreLabel(kind: ScoreKind, score: number, digits = 3): string {
  if (kind === "order") return `rank ${1 - score}`;
  // Converting back to a number prints 120 instead of 1.2e+2.
  const size = Math.abs(score).toPrecision(digits);
  return score === 0 ? "0" : `${score > 0 ? "+" : "−"}${size.includes("e+") ? Number(size) : size}`;
}

/**
 * States both probabilities at the first token that differs from the foil. Old records lack the foil's
 * probability, and get no note.
 */
export function foilNote(
  decisions: readonly Pick<Decision, "id" | "text" | "probability" | "foil">[],
): string | undefined {
  const firstDifferent = decisions.find(({ id, foil }) => foil && foil.id !== id);
  if (firstDifferent?.foil?.probability === undefined) return undefined;
  const [own, other] = [firstDifferent.probability.full, firstDifferent.foil.probability].map(
    formatProbability,
  );
  return `“${tokenName(firstDifferent)}” has a probability of ${own}, and the foil's “${tokenName(firstDifferent.foil)}” of ${other}.`;
}

export const WEAK = "weak evidence";

export function partlyScored(scored: number, tokens: number): string {
  return `only ${scored} of its ${tokens} tokens ${scored === 1 ? "was" : "were"} scored`;
}

/** Names a token that is shown outside any text, such as one of a model's predictions. */
export function tokenName(guess: Guessed): string {
  const [{ text }, control] = [guess, controlOf(guess)];
  if (control) return `(${control} of summary)`;
  return text.includes("\ufffd") ? "(part of a character)" : visible(text);
}

type TokenMeasurements = Pick<Decision, "mode" | "probability" | "sentences">;

/** The evidence that a CTX token needs to become likely. Without sentence probing, this may be unknown. */
export type Need = "lowered" | "unlikely" | "unraised" | "one" | "several" | "unprobed";

export const NEEDS: Record<Need, string> = {
  one: "one sentence",
  several: "several sentences",
  unraised: "no sentence adds 0.1",
  unlikely: "unlikely anyway",
  lowered: "less likely with the article",
  unprobed: "unknown, not probed",
};

export function needOf({ mode, sentences, probability: { full, empty } }: TokenMeasurements): Need | null {
  if (mode !== "CTX") return null;
  if (hundredths(full) < hundredths(empty)) return "lowered";
  if (!isLikely(full)) return "unlikely";
  if (!sentences) return "unprobed";
  const best = Math.max(...sentences);
  if (!raisesToken(best, empty)) return "unraised";
  return isLikely(best) ? "one" : "several";
}

/**
 * Two models that are near each other on the map differ by at most this much in any token's probability, in
 * hundredths.
 */
const MAX_AGREEING_GAP = 25;

/**
 * Returns whether a token's own probabilities agree with its mode's name. The mode may be caused by any other
 * candidate token.
 */
function agreesWithMode({ mode, probability }: TokenMeasurements): boolean {
  const [full, empty, lm] = [probability.full, probability.empty, probability.lm].map(hundredths);
  if (mode === "OTHER") return true;
  if (mode === "CTX") return full !== empty;
  const [emptyAgrees, lmAgrees] = [empty, lm].map((other) => Math.abs(full - other) <= MAX_AGREEING_GAP);
  const byMode = { LM: emptyAgrees && lmAgrees, PT: lmAgrees && !emptyAgrees, FT: emptyAgrees && !lmAgrees };
  return isLikely(probability.full) && byMode[mode];
}

export function modeHeading(measured: TokenMeasurements): string {
  return agreesWithMode(measured)
    ? MODE_GUIDE[measured.mode].name
    : "The mode also depends on the other guesses";
}

/**
 * Returns the headline for a likely token outside CTX. A word takes the mode of one token, although its other
 * tokens may need the article.
 */
function headlineOutsideCtx(measured: TokenMeasurements, noun: string): string {
  const { full, empty, lm } = measured.probability;
  if (hundredths(full) - hundredths(Math.max(empty, lm)) > 2 * MAX_AGREEING_GAP)
    return `The article makes this ${noun} likely.`;
  return agreesWithMode(measured) ? MODE_GUIDE[measured.mode].meaning : `The model expects this ${noun}.`;
}

/** Describes the probabilities of a token or a word. Returns a headline, and the numbers that support it. */
export function findingOf(measured: TokenMeasurements, noun = "token"): [string, string] {
  const { sentences } = measured;
  const { full, empty } = measured.probability;
  const figures = `Its probability is ${formatProbability(full)} with the article, and ${formatProbability(empty)} with none.`;
  const [known, need] = [knownBy(measured), needOf(measured)];
  if (known) return [`${KNOWN[known].replace("token", noun)}.`, figures];
  if (need === "lowered") return [`The article makes this ${noun} less likely.`, figures];
  if (!isLikely(full)) return [`The model doubts this ${noun}, even with the article.`, figures];
  if (need === null) return [headlineOutsideCtx(measured, noun), figures];
  if (!sentences)
    return [
      `With the article, the model expects this ${noun}.`,
      `${figures} Whether one sentence is enough is unknown without sentence probing.`,
    ];
  if (need === "unraised") return ["No one sentence adds 0.1 to its probability.", figures];

  const best = sentences.indexOf(Math.max(...sentences));
  const alone = formatProbability(sentences[best]);
  return need === "one"
    ? ["One sentence is enough.", `${figures} Sentence ${best + 1} alone gives ${alone}.`]
    : [
        "It needs several sentences.",
        `${figures} The best sentence alone (${best + 1}) gives only ${alone}.`,
      ];
}

type Move = Pick<ChangedWord, "before" | "after">;

/**
 * Returns whether an edit to the source changed a word's probability by a factor of at least 1.1, in either
 * direction.
 */
export const hasMoved = ({ before, after }: Move): boolean => Math.abs(after - before) >= Math.log(1.1);

/**
 * Formats a probability with two significant digits however small it is, because a fall from 0.004 to 0.00004
 * also matters.
 */
export function fineProbability(logProbability: number): string {
  const value = Math.exp(logProbability);
  if (value >= 0.0995) return value.toFixed(2);
  return value >= 1e-4 ? value.toPrecision(2) : value.toExponential(1);
}

export function moveLabel({ before, after }: Move): string {
  return `${fineProbability(before)} → ${fineProbability(after)}`;
}

export const NOTHING_MOVED = "No word's probability changed by 10% or more of its original value.";

export const UNCONVERGED_NOTE =
  "An integral is unconverged if the sum of its scores differs from the expected total by over 5% and 0.05 nats. Such scores are still included in the results; more --steps may help.";

export const RISK_NOTE =
  "A risk is the estimated chance that the words are unsupported. It shows which words to check, and is not a verdict.";

/** Says what a list of words to check may have missed. This matters most when the list is empty. */
export function blindSpot(settings: Pick<Settings, "judge" | "chat" | "prompt">): string {
  if (!hasFindings({ settings }))
    return "Without a judge, risks were not shown to work for this kind of model: --cite checks any summary.";
  return settings.judge
    ? "The check reads each sentence beside a passage of the source. It can miss an error that spans several sentences, and it cannot see what was left out."
    : "This check finds added names and figures. It cannot see a negation, or the source's own words mixed up: --cite looks for those.";
}

export function evidenceLabel({ evidence }: Pick<ReviewedSpan, "evidence">): string {
  return `sentence ${evidence.sentence + 1}${evidence.unread ? ", in the part that the model did not read" : ""}`;
}

/** Says what the source has in place of a span, or else what the model would have written. */
export function alternativeOf({ instead, sourceSays }: Pick<ReviewedSpan, "instead" | "sourceSays">): string {
  if (sourceSays) return `The source says “${sourceSays}”.`;
  if (!instead.text) return "The model has no other likely choice.";
  const word = `${instead.whole ? "" : "a word that starts "}“${instead.text}”`;
  const piece = instead.token === undefined ? word : `“${instead.token}”, as in ${word}`;
  const text = controlOf(instead) === "end" ? "to end the summary" : piece;
  return instead.preferred ? `The model prefers ${text}.` : `The model agrees; its next choice is ${text}.`;
}

export function supportLabel(sentence: CitedSentence): string {
  const remark =
    sentence.support < LEAST_SUPPORT.unsupported
      ? "The source may say it after all"
      : "A remark on the source";
  const labels = {
    supported: "Supported",
    doubtful: "Doubtful",
    unsupported: "Not supported",
    "about-source": remark,
  };
  return labels[verdictOf(sentence)];
}

/** Describes each citation mark that names no source, or a source that does not support its sentence. */
export function markNotes({ marks = [], support }: CitedSentence): string[] {
  // If no source supports the sentence, its verdict already says that the marked one does not.
  const isSupported = support >= LEAST_SUPPORT.unsupported;
  return marks.flatMap(({ text, source, supports }) => {
    if (source === undefined) return `“${text}” names a source that was not given.`;
    return isSupported && !supports
      ? `“${text}” names the source with the id ${source}, which does not support this.`
      : [];
  });
}

/** Describes the text that was not checked, with one note for each distinct reason. */
export function uncheckedNotes(unchecked: Unchecked[]): { label: string; texts: string; reason: string }[] {
  return [...new Set(unchecked.map(({ reason }) => reason))].map((reason) => {
    const same = unchecked.filter((part) => part.reason === reason);
    const shown = same
      .slice(0, 5)
      .map(({ text }) => `“${text.length > 80 ? `${text.slice(0, 79).toWellFormed()}…` : text}”`);
    const texts = shown.join(", ") + (same.length > 5 ? ` and ${formatCount(same.length - 5)} more` : "");
    return { label: same[0].kind === "unreadable" ? "Not checked" : "Passed over", texts, reason };
  });
}

/**
 * Says which decisions the statistics of sentence probing omit. Returns undefined if every decision was
 * probed.
 */
export function unprobedNote({ unprobed, decisions }: ModeStatistics): string | undefined {
  if (unprobed === 0) return undefined;
  const gap =
    unprobed === decisions
      ? `P_sent and CTX-Hd are unknown: ${UNPROBED}.`
      : `P_sent and CTX-Hd leave out ${formatCount(unprobed)} of the ${formatCount(decisions, "decision")}, for which ${UNPROBED}.`;
  return `${gap} ${ADD_PROBING}`;
}

export function changesNote({ documents, unit, changes, changed }: RunComparison): string {
  const all = Object.values(changes)
    .flatMap((row) => Object.values(row))
    .reduce((sum, size) => sum + size);
  const share = percent(all > 0 ? changed.length / all : null);
  return `${formatCount(changed.length)} of ${formatCount(all, unit)} (${share}) changed mode, in the ${formatCount(documents.sameSummary, "document")} that both runs have with the same summary.`;
}
