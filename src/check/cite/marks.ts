/** Verifies citation marks such as `[2]`: which source each one names, and whether that source supports the sentence. */
import type { CitedSentence } from "../../record/record.js";
import type { Claim } from "../claims/claims.js";
import { LEAST_SUPPORT } from "../finding.js";
import type { SourceIndex } from "../source-index.js";
import { type Checker, judgeInSource } from "./reading.js";

export async function verifyMarks(
  summary: string,
  claim: Claim,
  { support, citations }: CitedSentence,
  index: SourceIndex,
  { ask, room }: Checker,
): Promise<NonNullable<CitedSentence["marks"]>> {
  async function supports(source: number): Promise<boolean> {
    if (support < LEAST_SUPPORT.unsupported) return false;
    // A sentence may need several sources, and each that is cited supports its part.
    if (citations.some((citation) => citation.source === index.sources[source].id)) return true;
    return (await judgeInSource(claim, source, index, ask, room)) >= 0;
  }

  const verdicts = new Map<number, Promise<boolean>>();
  const named = claim.marks.flatMap(({ names, ...span }) => names.map((name) => ({ name, ...span })));
  return Promise.all(
    named.map(async ({ name, start, end }) => {
      const mark = { start, end, text: summary.slice(start, end) };
      const source = index.lookup.named(name);
      if (source === undefined) return { ...mark, supports: false };
      if (!verdicts.has(source)) verdicts.set(source, supports(source));
      return { ...mark, source: index.sources[source].id ?? "0", supports: await verdicts.get(source)! };
    }),
  );
}
