/** The card of details for the selected word: its top scores, each model's guesses, the four tests and the figures. */
import type { JSX } from "preact";
import type { EmbeddedDocument } from "../../../render/embedded.js";
import type { Heat } from "../../../render/figures/heat.js";
import { heatMap, modeFigure } from "../../../render/figures/text.js";
import { tokenLabel } from "../characters.js";
import { WordsToCheck } from "../review.js";
import type { Choice } from "./choice.js";
import { SaveButton } from "./downloads.js";
import { FourTests, TopPredictions, TopScores } from "./panels.js";

export function Details({
  embedded,
  choice,
  heat,
  byMethod,
  wordIndex,
  onlyCited,
}: {
  embedded: EmbeddedDocument;
  choice: Choice;
  heat?: Heat;
  byMethod: boolean;
  /** The chosen word's place among the summary's words. */
  wordIndex: number;
  /** Whether the article shows citations, and not the heat map. */
  onlyCited: boolean;
}): JSX.Element {
  const { point, tokens, noun } = choice;
  const { id, text, points, run } = point.summary;
  const [decision, token] = [embedded.decisions[point.index], tokenLabel(text, point)];
  const isPiece = tokens[1] - tokens[0] > 1;
  return (
    <section class="card evidence-card" aria-label="Evidence">
      {heat && byMethod && <TopScores embedded={embedded} choice={choice} heat={heat} />}
      <h3>What each model would write {isPiece ? `in place of “${token}”` : "here"}</h3>
      <TopPredictions decision={decision} label={token} />
      <h3>Do the scores hold up{isPiece && ` for “${token}”`}?</h3>
      <FourTests decision={decision} point={point} method={byMethod ? heat?.name : undefined} />
      <h3>Words to check in this summary</h3>
      <WordsToCheck run={run} spans={embedded.toCheck} />
      <h3>Figures for a paper, as SVG</h3>
      <p>
        {heat && !onlyCited && (
          <SaveButton
            name={[id, noun, noun === "word" ? wordIndex : tokens[0], heat.name]}
            draw={() => heatMap(embedded, heat, text, choice)}
          >
            Save this heat map
          </SaveButton>
        )}{" "}
        <SaveButton name={[id, "modes"]} draw={() => modeFigure(text, points)}>
          Save the coloured summary
        </SaveButton>
      </p>
    </section>
  );
}
