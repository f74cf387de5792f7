/**
 * Substitutes the source's words into an unsupported claim. If the judge scores the new claim much higher, the replaced
 * words are reported as wrong.
 */
import { clean } from "../../text/source.js";
import { overlaps } from "../../text/span.js";
import type { Claim } from "../claims/claims.js";
import type { Finding } from "../finding.js";
import type { SourceIndex } from "../source-index.js";
import { withUsualNumbers } from "../terms.js";
import type { Cited } from "./citations.js";
import { wordsOfClaim } from "./features.js";
import { sourceReplacementsOf } from "./instead.js";
import { passageText } from "./passages.js";
import type { Ask, Judgement } from "./reading.js";
import { findingAt } from "./spans.js";

/** A substitution counts as a correction if it raises the judge's log-odds by at least this much. */
const MIN_LOG_ODDS_GAIN = 2;

interface ClaimResult {
  support: number;
  findings: Finding[];
  cited: Cited[];
}

export async function tryCorrection(
  claim: Claim,
  judgement: Judgement,
  checked: ClaimResult,
  index: SourceIndex,
  ask: Ask,
): Promise<ClaimResult> {
  const { passage, cover } = judgement;
  const { support, findings, cited } = checked;
  const sentences = cover.map((unit) => withUsualNumbers(clean(index.quote(unit).text)));
  const replacements = sourceReplacementsOf(claim.text, sentences);
  const text = replacements.reduceRight(
    (text, replacement) => text.slice(0, replacement.start) + replacement.text + text.slice(replacement.end),
    claim.text,
  );
  const statement = claim.statement.replace(claim.text, () => text);
  if (statement === claim.statement) return checked;
  const logOdds = await ask(
    passageText(passage, index),
    [...(claim.context?.before ?? []), statement].join(" "),
  );
  if (logOdds < judgement.logOdds + MIN_LOG_ODDS_GAIN) return checked;

  const words = wordsOfClaim(claim, judgement, index);
  const wrong = replacements.map((replacement) => ({
    ...findingAt(replacement, words, 1 - support),
    sourceSays: replacement.text,
  }));
  // If the corrected claim is supported, nothing else was wrong, so the other findings are dropped.
  const others = findings.filter(
    (finding) => logOdds < 0 && !replacements.some((replacement) => overlaps(replacement, finding)),
  );
  const origins = new Set(replacements.map(({ sentence }) => cover[sentence]));
  for (const { unit } of cited) origins.delete(unit);
  return {
    support,
    findings: [...wrong, ...others],
    cited: [...cited, ...Array.from(origins, (unit) => ({ unit, score: cited.at(-1)?.score ?? 0 }))],
  };
}
