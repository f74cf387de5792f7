/** Says in a sentence or two what the numbers of a word or a token mean. */
import type { JSX } from "preact";
import { jointProbabilities } from "../../../attribution/by-word.js";
import type { EmbeddedDocument } from "../../../render/embedded.js";
import { findingOf, foilNote, MODE_GUIDE } from "../../../render/wording.js";
import { tokenLabel } from "../characters.js";
import type { Point } from "../data.js";
import { formatProbability } from "../format.js";
import { StandInNote, MissingResult } from "../parts.js";
import { RequestButton } from "./asking.js";
import type { Choice } from "./choice.js";

export function WordVerdict({
  choice,
  embedded,
}: {
  choice: Choice;
  embedded?: EmbeddedDocument;
}): JSX.Element {
  const { point, tokens, noun } = choice;
  const { mode, hard, summary } = point;
  const decisions = embedded?.decisions.slice(...tokens);
  const [headline, figures] = decisions
    ? findingOf({ ...jointProbabilities(decisions), mode }, noun)
    : findingFromOutline(point);
  const pair = embedded?.decisions[point.index].pair;
  const foil = decisions && foilNote(decisions);
  const piece = tokens[1] - tokens[0] > 1 && `“${tokenLabel(summary.text, point)}” `;
  return (
    <div class="verdict" role="status">
      <p>
        <strong>{headline}</strong> {figures}
      </p>
      {foil && <p>{foil}</p>}
      {pair && (
        <p>
          <strong>{pair.fused ? "Fusion:" : "Best pair:"}</strong> sentences {pair.sentences[0] + 1} and{" "}
          {pair.sentences[1] + 1} together give {piece}
          {formatProbability(pair.probability)}
          {pair.fused ? "." : ", too small a gain to call it fusion."}
        </p>
      )}
      {hard && !summary.run.settings.fusion && (
        <RequestButton request={{ fusion: true }} label="Search for a pair of sentences that gives it">
          <MissingResult option="--fusion">
            To search for a pair of sentences that predicts the token, run with
          </MissingResult>
        </RequestButton>
      )}
      {(mode === "PT" || mode === "FT") && <StandInNote run={summary.run} />}
    </div>
  );
}

/**
 * Describes a token of a document that is not embedded, from only its mode and its best sentence's
 * probability.
 */
function findingFromOutline({ mode, maxSentence }: Point): [string, string] {
  const best =
    maxSentence === null
      ? "Whether one sentence is enough is unknown without sentence probing."
      : `The best sentence alone gives the token a probability of ${formatProbability(maxSentence)}.`;
  return [MODE_GUIDE[mode].meaning, mode === "CTX" ? best : ""];
}
