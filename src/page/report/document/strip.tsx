/**
 * A strip beside a long article, which shows where the selected word's evidence is and lets the reader step
 * through it.
 */
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { standingOut, strengthOf, strongest } from "../../../attribution/strength.js";
import type { EmbeddedDocument } from "../../../render/embedded.js";
import type { Heat } from "../../../render/figures/heat.js";
import { visible } from "../../../text/printable.js";
import { score } from "../format.js";

/** A sentence that holds evidence, and its strongest word. */
export interface EvidencePlace {
  sentence: number;
  word: number;
}

interface Props {
  embedded: EmbeddedDocument;
  heat: Heat;
  /** The place that the reader has stepped to. */
  current?: EvidencePlace;
  onStep: (place: EvidencePlace) => void;
}

const MAX_PLACES = 20;

/** Returns the places that hold evidence, strongest first. */
function evidencePlacesOf({ sentences }: EmbeddedDocument, { kind, scores }: Heat): EvidencePlace[] {
  const words = sentences.map((sentence) => strongest(kind, scores, ...sentence.words));
  const peaks = words.map((word) => (word === undefined ? null : scores[word]));
  return standingOut(kind, peaks)
    .slice(0, MAX_PLACES)
    .map((sentence) => ({ sentence, word: words[sentence]! }));
}

export function EvidenceStrip({ embedded, heat, current, onStep }: Props): JSX.Element {
  const ranked = useMemo(() => evidencePlacesOf(embedded, heat), [embedded, heat]);
  const places = ranked.toSorted((a, b) => a.word - b.word);
  // The article opens at the strongest place.
  const at = places.findIndex(({ word }) => word === (current ?? ranked[0]).word);
  const depthOf = ({ word }: EvidencePlace): number => (word + 0.5) / embedded.words.length;

  function nameOf({ sentence, word }: EvidencePlace): string {
    const text = heat.kind === "sentences" ? "" : `, “${visible(embedded.words[word])}”`;
    return `sentence ${sentence + 1}${text} ${score(heat.kind, heat.scores[word]!)}`;
  }

  function step(by: number): void {
    if (places.length > 0) onStep(places.at((at + by) % places.length)!);
  }

  function stepByKey(event: KeyboardEvent): void {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    step(by);
  }

  /** A mark is too thin to tap, so a click anywhere on the strip goes to the nearest mark. */
  function goToNearest({ currentTarget, clientY }: MouseEvent): void {
    const { top, height } = (currentTarget as Element).getBoundingClientRect();
    const distanceTo = (place: EvidencePlace): number => Math.abs(top + height * depthOf(place) - clientY);
    const [nearest] = places.toSorted((a, b) => distanceTo(a) - distanceTo(b));
    if (nearest) onStep(nearest);
  }

  return (
    <>
      <div class="strip" role="group" aria-label="Places of the evidence" onKeyDown={stepByKey}>
        <button class="icon" aria-label="Previous place" disabled={at < 0} onClick={() => step(-1)}>
          ↑
        </button>
        <div class="track" aria-hidden="true" onClick={goToNearest}>
          {places.map((place, i) => {
            const strength = strengthOf(heat, heat.scores[place.word]);
            return (
              <span
                class={strength < 0 ? "against" : undefined}
                data-current={i === at || undefined}
                title={nameOf(place)}
                style={{ top: `${100 * depthOf(place)}%`, "--strength": Math.abs(strength).toFixed(3) }}
              />
            );
          })}
        </div>
        <button class="icon" aria-label="Next place" disabled={at < 0} onClick={() => step(1)}>
          ↓
        </button>
      </div>
      <p class="place muted" aria-live="polite">
        {at < 0 ? "No place has evidence." : `Place ${at + 1} of ${places.length}: ${nameOf(places[at])}`}
      </p>
    </>
  );
}
