/** Puts the source's own words into an unsupported claim. If the judge likes it far better so, those were the wrong ones. */
import type { Claim } from "../claims/claims.js";
import { clean } from "../../text/source.js";
import { overlaps } from "../../text/span.js";
import type { Finding } from "../finding.js";
import type { SourceIndex } from "../source-index.js";
import type { Cited } from "./citations.js";
import { wordsOfClaim } from "./features.js";
import { sourceVersionsOf } from "./instead.js";
import { passageText } from "./passages.js";
import type { Ask, Judgement } from "./reading.js";
import { findingAt } from "./spans.js";

/** The rise in the judge's log-odds that makes the source's words a correction. */
const CORRECTS = 2;

interface Checked {
  support: number;
  findings: Finding[];
  cited: Cited[];
}

export async function corrected(
  claim: Claim,
  reading: Judgement,
  checked: Checked,
  index: SourceIndex,
  ask: Ask,
): Promise<Checked> {
  const { passage, cover } = reading;
  const { support, findings, cited } = checked;
  const sentences = cover.map((unit) => clean(index.quote(unit).text));
  const versions = sourceVersionsOf(claim.text, sentences);
  const text = versions.reduceRight(
    (text, version) => text.slice(0, version.start) + version.text + text.slice(version.end),
    claim.text,
  );
  const statement = claim.statement.replace(claim.text, () => text);
  if (statement === claim.statement) return checked;
  const logOdds = await ask(passageText(passage, index), statement);
  if (logOdds < reading.logOdds + CORRECTS) return checked;

  const words = wordsOfClaim(claim, reading, index);
  const wrong = versions.map((version) => ({
    ...findingAt(version, words, 1 - support),
    sourceSays: version.text,
  }));
  // If the claim now holds, nothing else was wrong with it.
  const others = findings.filter((one) => logOdds < 0 && !versions.some((version) => overlaps(version, one)));
  const origins = new Set(versions.map(({ sentence }) => cover[sentence]));
  for (const { unit } of cited) origins.delete(unit);
  return {
    support,
    findings: [...wrong, ...others],
    cited: [...cited, ...Array.from(origins, (unit) => ({ unit, score: cited.at(-1)?.score ?? 0 }))],
  };
}
