/**
 * Describes the selected word or token: its mode, its verdict, the word's tokens, and its counterparts in
 * other runs.
 */
import type { ComponentChildren, JSX } from "preact";
import { jointProbabilities } from "../../../attribution/by-word.js";
import type { EmbeddedDocument } from "../../../render/embedded.js";
import { alternativeOf, modeHeading } from "../../../render/wording.js";
import { overlaps } from "../../../text/span.js";
import { tokenLabel } from "../characters.js";
import { cutFigure, tagName } from "../format.js";
import { modeAttributes, MODE_GUIDE, ModeBadge } from "../modes.js";
import { href, pointRoute, replaceRoute, type Route } from "../route.js";
import { AcrossRuns } from "./across-runs.js";
import { type Choice, choiceRoute, wordRoute } from "./choice.js";
import { WordVerdict } from "./verdict.js";

interface Props {
  choice: Choice;
  embedded?: EmbeddedDocument;
  /** The current route. It is absent on the live page, where a link would not work. */
  route?: Route;
  children?: ComponentChildren;
}

export function SelectedWord({ choice, embedded, route, children }: Props): JSX.Element {
  const { point, word, noun } = choice;
  const { text } = point.summary;
  const flag = embedded?.toCheck.find((span) => overlaps(span, choice));
  const decisions = embedded?.decisions.slice(...choice.tokens);
  return (
    <div class="chosen">
      <div class="card-head">
        <h3>
          <bdi class="token">{tokenLabel(text, choice)}</bdi> <ModeBadge mode={point.mode} />{" "}
          {decisions
            ? modeHeading({ ...jointProbabilities(decisions), mode: point.mode })
            : MODE_GUIDE[point.mode].name}
        </h3>
        <small class="muted">
          {tagName(point.tag)} · on the map at {cutFigure(point.x)}, {cutFigure(point.y)}
          {route && (
            <>
              {" "}
              · <a href={href({ ...route, ...choiceRoute(choice) })}>link to this {noun}</a>
            </>
          )}
        </small>
      </div>
      <WordVerdict choice={choice} embedded={embedded} />
      {flag && (
        <p>
          <strong>To be checked.</strong> {flag.reason} {flag.sourceSays && alternativeOf(flag)}
        </p>
      )}
      {word.length > 1 && (
        <p class="tokens muted">
          The model writes this word in {word.length} tokens:{" "}
          <span class="segments" role="group" aria-label="Tokens of the word">
            <button aria-pressed={noun === "word"} onClick={() => replaceRoute(wordRoute(point))}>
              whole word
            </button>
            {word.map((one) => (
              <button
                aria-pressed={noun === "token" && one === point}
                onClick={() => replaceRoute(pointRoute(one))}
              >
                <span
                  class="inked"
                  title={`${one.mode}: ${MODE_GUIDE[one.mode].name}`}
                  data-hard={one.hard || undefined}
                  {...modeAttributes(one.mode)}
                >
                  {tokenLabel(text, one)}
                </span>
              </button>
            ))}
          </span>
        </p>
      )}
      <AcrossRuns choice={choice} />
      {children}
    </div>
  );
}
