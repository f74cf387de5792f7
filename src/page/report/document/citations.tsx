/**
 * Lists the summary's sentences with their support. Choosing a sentence highlights its citations in the
 * article.
 */
import type { JSX } from "preact";
import { verdictOf } from "../../../check/finding.js";
import type { CitedSentence, Unchecked } from "../../../record/record.js";
import { markNotes, supportLabel, uncheckedNotes } from "../../../render/wording.js";
import { overlaps } from "../../../text/span.js";
import type { ReportDocument } from "../data.js";
import { formatCount, cutFigure } from "../format.js";
import { replaceRoute } from "../route.js";
import { wordRoute } from "./choice.js";

interface Props {
  summary: ReportDocument;
  sentences: CitedSentence[];
  unchecked?: Unchecked[];
  chosen?: CitedSentence;
  /** Whether the reader has changed the article since these verdicts were made. */
  isBeforeEdits: boolean;
}

export function CitationList({
  summary,
  sentences,
  unchecked = [],
  chosen,
  isBeforeEdits,
}: Props): JSX.Element {
  function choose(sentence: CitedSentence, index: number): void {
    const point = summary.points.find((one) => overlaps(one, sentence))!;
    replaceRoute({ ...wordRoute(point), sentence: String(index) });
  }
  return (
    <div class="citations" role="group" aria-label="Sentences of the summary">
      {isBeforeEdits && (
        <p class="muted">These verdicts are for the article as it was, without your changes.</p>
      )}
      {sentences.map((sentence, index) => (
        <button
          aria-pressed={sentence === chosen}
          data-verdict={verdictOf(sentence)}
          onClick={() => choose(sentence, index)}
        >
          <bdi>{sentence.text}</bdi>
          <small class="muted">
            <strong>{supportLabel(sentence)}</strong> ({cutFigure(sentence.support)}) ·{" "}
            {sentence.citations.length > 0
              ? formatCount(sentence.citations.length, "citation")
              : "no sentence of the article is relevant to this claim"}
          </small>
          {markNotes(sentence).map((note) => (
            <small>
              <bdi>{note}</bdi>
            </small>
          ))}
        </button>
      ))}
      {uncheckedNotes(unchecked).map(({ label, texts, reason }) => (
        <p class="muted">
          <strong>{label}:</strong> <bdi>{texts}</bdi> {reason}
        </p>
      ))}
    </div>
  );
}
