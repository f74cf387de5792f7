/** Says in a sentence or two what the numbers of one decision mean. */
import type { JSX } from "preact";
import type { DecisionEvidence } from "../../html/evidence.js";
import type { Support } from "../../html/outline.js";
import type { Point } from "../data.js";
import { probability } from "../format.js";
import { MODE_GUIDE } from "../modes.js";
import { Ancestry, Missing } from "../parts.js";

const FINDINGS: Record<Support, string> = {
  one: "One sentence is enough.",
  several: "It needs several sentences.",
  unlikely: "Unlikely even with the whole article.",
};

export function Verdict({ point, decision }: { point: Point; decision?: DecisionEvidence }): JSX.Element {
  const { mode, support, summary } = point;
  const hard = support === "several" || support === "unlikely";
  const pair = decision?.pair;
  return (
    <div class="verdict" role="status">
      <p>
        {support ? <strong>{FINDINGS[support]}</strong> : MODE_GUIDE[mode].meaning} {reasons(point, decision)}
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

function reasons({ support, maxSentence }: Point, decision?: DecisionEvidence): string {
  const alone = probability(maxSentence);
  if (!decision) return support ? `The best sentence alone gives it a probability of ${alone}.` : "";
  const { sentences, pair } = decision;
  const best = sentences.indexOf(Math.max(...sentences)) + 1;
  const full = probability(decision.probability.full);
  const doubt =
    decision.probability.full < 0.5 ? `With the whole article its probability is only ${full}.` : "";
  switch (support) {
    case null:
      return doubt;
    case "one":
      return `Sentence ${best} alone gives the token a probability of ${alone}. ${doubt}`;
    case "several":
      return `The whole article gives the token a probability of ${full}, but the best sentence alone (${best}) only ${alone}.`;
    case "unlikely":
      return (
        `The article gives the token a probability of only ${full}, and the best sentence alone (${best}) ${alone}.` +
        (pair?.fused
          ? ""
          : " The model doubted it either way, so this is no sign that it combines sentences.")
      );
  }
}
