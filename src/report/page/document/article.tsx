/** The article, a sentence to a row, lit up for a word or a token of the summary. */
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { hundredths, isProbed } from "../../../ablation/findings.js";
import { jointProbabilities } from "../../../attribution/by-word.js";
import { ranking } from "../../../attribution/scores.js";
import { overlaps, type Span } from "../../../text/span.js";
import { type Heat, sentenceScores, strengthOf } from "../../figures/heat.js";
import type { EmbeddedDocument, Trial } from "../../html/embedded.js";
import { partlyScored } from "../../wording.js";
import { count, probability, score, tokenName } from "../format.js";
import { Bar } from "../parts.js";
import type { Choice } from "./choice.js";
import { Difference } from "./trial.js";

interface Props {
  embedded: EmbeddedDocument;
  choice?: Choice;
  heat?: Heat;
  /** Whether the heat is a method's, and not the gain in P_sent, which stands beside each sentence anyway. */
  byMethod: boolean;
  /** Places in the source to mark. With `onlyCited`, nothing else is lit. */
  cited: Span[];
  onlyCited: boolean;
}

interface Changeable {
  changes?: Trial["changes"];
  switchOf?: (sentence: number) => JSX.Element;
}

export function Article(given: Props & Changeable): JSX.Element {
  const { embedded, choice, byMethod, cited, onlyCited, changes, switchOf } = given;
  const { words, sentences, decisions, unread } = embedded;
  const heat = onlyCited ? undefined : given.heat;
  const totals = heat?.kind === "sentences" ? sentenceScores(embedded, heat) : undefined;
  const alone = choice && jointProbabilities(decisions.slice(...choice.tokens)).sentences;
  const pair = choice && decisions[choice.point.index].pair;
  const [best] = ranking(heat?.scores ?? []);
  const pane = useRef<HTMLDivElement>(null);
  useEffect(
    () => reveal(pane.current!, onlyCited),
    [embedded, String(choice?.tokens), heat?.name, onlyCited, cited[0]],
  );

  function word(text: string, index: number): JSX.Element {
    const value = heat?.scores[index];
    const lit = heat && !totals && typeof value === "number";
    const strength = lit ? strengthOf(heat, value) : 0;
    return (
      <>
        {text[0] === " " && " "}
        <span
          class={value === null ? "word skipped" : strength < 0 ? "word against" : "word"}
          style={{ "--strength": Math.abs(strength).toFixed(3) }}
          data-best={index === best || undefined}
          title={value === null ? "Not scored" : lit ? score(heat.kind, value) : undefined}
        >
          {text.replace(/^ /, "")}
        </span>
      </>
    );
  }

  function changed(index: number): JSX.Element | undefined {
    const change = changes?.find(({ sentence }) => sentence === index);
    return change && <Difference {...change} />;
  }

  const Gutter = switchOf ? "label" : "span";
  return (
    <div class="article scroll" ref={pane} tabIndex={0} role="region" aria-label="Text of the article">
      <ol>
        {sentences.map((sentence, i) => {
          const [first, end] = sentence.words;
          const total = totals?.[i] ?? null;
          const strength = heat ? strengthOf(heat, total) : 0;
          const isCited = cited.some((span) => overlaps(span, sentence));
          const looks = [
            pair?.fused && pair.sentences.includes(i) && "paired",
            isCited && "cited",
            strength < 0 && "against",
          ];
          return (
            <li
              class={looks.filter(Boolean).join(" ")}
              style={{ "--gain": (onlyCited ? Number(isCited) : Math.abs(strength)).toFixed(3) }}
            >
              <Gutter class="number">
                {switchOf?.(i)}
                {i + 1}
              </Gutter>
              <p dir="auto">
                {changed(i) ?? words.slice(first, end).map((text, k) => word(text, first + k))}
                {byMethod && total !== null && <small class="total">{score("sentences", total)}</small>}
              </p>
              {alone && (
                <span
                  class="alone"
                  title={`The ${choice.noun}'s probability given this sentence alone (P_sent)`}
                >
                  <span class={hundredths(alone[i]) === 0 ? "muted" : undefined}>
                    {probability(alone[i])}
                  </span>
                  <Bar share={alone[i]} />
                </span>
              )}
            </li>
          );
        })}
      </ol>
      {unread.text && (
        <div class="unread">
          <h3>
            The model stopped here, after {count(embedded.tokensRead, "token")}, and did not read the rest
          </h3>
          <p dir="auto">{changed(sentences.length) ?? withMarks(unread, cited)}</p>
        </div>
      )}
    </div>
  );
}

function withMarks({ text, start }: EmbeddedDocument["unread"], spans: Span[]): (string | JSX.Element)[] {
  const within = spans.filter(({ end }) => end > start).sort((a, b) => a.start - b.start);
  const cuts = [0, ...within.flatMap((span) => [Math.max(0, span.start - start), span.end - start])];
  return cuts.map((cut, i) =>
    i % 2 ? <mark class="cited">{text.slice(cut, cuts[i + 1])}</mark> : text.slice(cut, cuts[i + 1]),
  );
}

/** Scrolls the pane to what is lit most. The page moves too only for evidence that the reader asked for. */
function reveal(pane: HTMLElement, asked: boolean): void {
  if (asked) return pane.querySelector(".cited")?.scrollIntoView({ block: "nearest" });
  const best = pane.querySelector<HTMLElement>("[data-best]");
  if (!best) return;
  const top = best.offsetTop - pane.scrollTop;
  const hidden = top < 0 || top + 2 * best.offsetHeight > pane.clientHeight;
  if (hidden) pane.scrollTo({ top: best.offsetTop - pane.clientHeight / 3 });
}

/** What the article's colours and numbers mean. */
export function Key({ embedded, choice, heat, byMethod, cited, onlyCited }: Required<Props>): JSX.Element {
  const { kind, scale, scoredTokens, tokens } = heat;
  const foil = embedded.decisions.slice(...choice.tokens).findLast((decision) => decision.foil)?.foil;
  function meaning(): JSX.Element | string {
    if (onlyCited)
      return cited.length > 0
        ? "The evidence for what you chose is lit."
        : "No sentence bears on what you chose.";
    if (!byMethod)
      return heat.scores.some((gain) => hundredths(gain ?? 0) > 0)
        ? `A sentence is lit by how much likelier it makes the ${choice.noun}.`
        : `No sentence makes the ${choice.noun} likelier by 0.01.`;
    if (kind === "order") return "This method only ranks the words. The light fades down its ranking.";
    return (
      <>
        {foil ? `for “${tokenName(foil)}”` : "against"} {score(kind, -scale)} <span class="ramp" />{" "}
        {score(kind, scale)} for the {choice.noun}
      </>
    );
  }
  return (
    <p class="key muted">
      <span>{meaning()}</span>
      {!onlyCited && scoredTokens < tokens && <strong>{partlyScored(scoredTokens, tokens)}</strong>}
      <span>{isProbed(embedded.decisions) ? "Sentence alone, P_sent" : "P_sent is unknown"}</span>
    </p>
  );
}
