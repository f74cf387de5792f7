/** Says in a sentence or two what the numbers of one decision mean. */
import type { JSX } from "preact";
import type { DecisionEvidence } from "../../html/evidence.js";
import { findingOf, MODE_GUIDE } from "../../wording.js";
import type { Point } from "../data.js";
import { probability } from "../format.js";
import { Ancestry, Missing } from "../parts.js";

export function Verdict({ point, decision }: { point: Point; decision?: DecisionEvidence }): JSX.Element {
  const { mode, support, summary } = point;
  const hard = support === "several" || support === "unlikely";
  const [headline, figures] = decision ? findingOf({ ...decision, mode }) : outlined(point);
  const pair = decision?.pair;
  return (
    <div class="verdict" role="status">
      <p>
        <strong>{headline}</strong> {figures}
      </p>
      {pair && (
        <p>
          <strong>{pair.fused ? "Fusion:" : "Best pair:"}</strong> sentences {pair.sentences[0] + 1} and{" "}
          {pair.sentences[1] + 1} together give {probability(pair.probability)}
          {pair.fused ? "." : ", too small a gain to call it fusion."}
        </p>
      )}
      {hard && !summary.run.settings.fusion && (
        <Missing option="--fusion">To search for a pair of sentences that gives it, run with</Missing>
      )}
      {(mode === "PT" || mode === "FT") && <Ancestry run={summary.run} />}
    </div>
  );
}

/** Without its article, the file holds only the mode and the best sentence's probability. */
function outlined({ mode, maxSentence }: Point): [string, string] {
  return [
    MODE_GUIDE[mode].meaning,
    mode === "CTX"
      ? `The best sentence alone gives the token a probability of ${probability(maxSentence)}.`
      : "",
  ];
}
