/** On a phone, the summary and the article do not fit on one screen. So this bar keeps the chosen word's result in view. */
import type { JSX } from "preact";
import { jointProbabilities } from "../../../attribution/by-word.js";
import { strongest } from "../../../attribution/strength.js";
import type { EmbeddedDocument, Trial } from "../../../render/embedded.js";
import type { Heat } from "../../../render/figures/heat.js";
import { findingOf, hasMoved, moveLabel } from "../../../render/wording.js";
import { tokenLabel } from "../characters.js";
import { formatCount } from "../format.js";
import { ModeBadge } from "../modes.js";
import type { Choice } from "./choice.js";

/** So many words of the article stand on each side of the best evidence. */
const WORDS_AROUND = 4;

interface Props {
  embedded: EmbeddedDocument;
  choice: Choice;
  heat?: Heat;
  trial?: Trial;
  /** Scrolls the page to the element with this selector. */
  onShow: (selector: string) => void;
}

export function Glance({ embedded, choice, heat, trial, onShow }: Props): JSX.Element {
  const { point, tokens, noun } = choice;
  const [headline] = findingOf(
    { ...jointProbabilities(embedded.decisions.slice(...tokens)), mode: point.mode },
    noun,
  );
  return (
    <aside class="card glance" aria-label="The chosen word at a glance">
      <p>
        <bdi class="token">{tokenLabel(point.summary.text, choice)}</bdi> <ModeBadge mode={point.mode} />{" "}
        {headline}
      </p>
      <p class="muted">
        {trial ? <Moves trial={trial} choice={choice} /> : <BestEvidence embedded={embedded} heat={heat} />}
      </p>
      <p class="jumps">
        <button onClick={() => onShow(".summary-card")}>Show the summary</button>
        <button onClick={() => onShow(".article")}>Show the evidence</button>
      </p>
    </aside>
  );
}

function BestEvidence({
  embedded: { words, sentences },
  heat,
}: Pick<Props, "embedded" | "heat">): JSX.Element {
  const best = heat && strongest(heat.kind, heat.scores);
  if (best === undefined) return <>No evidence stands out.</>;
  const sentence = sentences.findIndex(({ words: [, end] }) => best < end);
  const [first, end] = sentences[sentence].words;
  if (heat?.kind === "sentences")
    return (
      <>
        Sentence {sentence + 1}: <bdi>{words.slice(first, end).join("")}</bdi>
      </>
    );
  return (
    <>
      Sentence {sentence + 1}:{" "}
      <bdi>
        {words.slice(Math.max(first, best - WORDS_AROUND), best).join("")}
        <strong>{words[best]}</strong>
        {words.slice(best + 1, Math.min(end, best + 1 + WORDS_AROUND)).join("")}
      </bdi>
    </>
  );
}

function Moves({ trial: { answer, outdated }, choice }: { trial: Trial; choice: Choice }): JSX.Element {
  if (!answer || outdated) return <>The change has no result yet.</>;
  const own = answer.words.find(({ start }) => start === choice.word[0].start);
  return (
    <>
      {answer.words.filter(hasMoved).length} of {formatCount(answer.words.length, "word")} moved.{" "}
      {own && `This one: ${moveLabel(own)}.`}
    </>
  );
}
