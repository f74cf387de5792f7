/** Shows the article with one sentence per row, highlighted for the selected word or token of the summary. */
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { hundredths, isProbed } from "../../../ablation/findings.js";
import { jointProbabilities } from "../../../attribution/by-word.js";
import { isWeak, strengthOf, strongest } from "../../../attribution/strength.js";
import type { EmbeddedDocument, Trial } from "../../../render/embedded.js";
import { type Heat, sentenceScores } from "../../../render/figures/heat.js";
import { partlyScored, WEAK } from "../../../render/wording.js";
import { overlaps, type Span } from "../../../text/span.js";
import { formatCount, formatProbability, score, tokenName } from "../format.js";
import { Bar } from "../parts.js";
import type { Choice } from "./choice.js";
import { useNearView } from "./near-view.js";
import { EvidenceStrip, type EvidencePlace } from "./strip.js";
import { Difference } from "./trial.js";

interface Props {
  embedded: EmbeddedDocument;
  choice?: Choice;
  heat?: Heat;
  /**
   * Whether `heat` comes from an attribution method. Otherwise it is the gain in P_sent, and P_sent is
   * already shown beside each sentence.
   */
  byMethod: boolean;
  /** The spans of the source to mark. With `onlyCited`, nothing else is highlighted. */
  cited: Span[];
  onlyCited: boolean;
}

interface EditProps {
  changes?: Trial["changes"];
  switchOf?: (sentence: number) => JSX.Element;
}

/** An article with more words than this is several screens long, and gets an evidence strip. */
const LONG_ARTICLE_WORDS = 300;

export function ArticlePanel(given: Props & EditProps): JSX.Element {
  const { embedded, choice, byMethod, cited, onlyCited, changes, switchOf } = given;
  const { words, sentences, decisions, unread } = embedded;
  const heat = onlyCited ? undefined : given.heat;
  const totals = heat?.kind === "sentences" ? sentenceScores(embedded, heat) : undefined;
  const alone = choice && jointProbabilities(decisions.slice(...choice.tokens)).sentences;
  const pair = choice && decisions[choice.point.index].pair;
  const best = heat && strongest(heat.kind, heat.scores);
  const pane = useRef<HTMLDivElement>(null);
  const isLong = words.length > LONG_ARTICLE_WORDS;
  const near = useNearView(pane, isLong);
  // The citations come best first, and the reader can step to the others.
  const [citation, setCitation] = useState(0);
  useEffect(() => setCitation(0), [onlyCited, cited[0]]);
  const current = onlyCited ? cited.at(citation) : undefined;
  useEffect(() => reveal(pane.current!, onlyCited), [String(choice?.tokens), heat?.name, onlyCited, current]);

  // The place that the reader stepped to is kept until another word or method is chosen, even if replies
  // arrive meanwhile.
  const highlightKey = `${String(choice?.tokens)} ${heat?.name}`;
  const [step, setStep] = useState<{ highlightKey: string; place: EvidencePlace }>();
  const place = step?.highlightKey === highlightKey ? step.place : undefined;
  useEffect(() => setStep(undefined), [highlightKey]);
  useEffect(() => scrollTo(pane.current!, pane.current!.querySelector("[data-place]")), [step]);

  function word(text: string, index: number): JSX.Element {
    const value = heat?.scores[index];
    const highlighted = heat && !totals && typeof value === "number";
    const strength = highlighted ? strengthOf(heat, value) : 0;
    return (
      <>
        {text[0] === " " && " "}
        <span
          class={value === null ? "word skipped" : strength < 0 ? "word against" : "word"}
          style={{ "--strength": Math.abs(strength).toFixed(3) }}
          data-best={index === best || undefined}
          data-place={index === place?.word || undefined}
          title={value === null ? "Not scored" : highlighted ? score(heat.kind, value) : undefined}
        >
          {text.replace(/^ /, "")}
        </span>
      </>
    );
  }

  /**
   * A sentence far outside the viewport is plain text, because thousands of highlighted words would make each
   * step slow.
   */
  function wordsIn(sentence: number): JSX.Element[] | string {
    const [first, end] = sentences[sentence].words;
    const holds = (index = -1): boolean => first <= index && index < end;
    const own = words.slice(first, end);
    const isHighlighted = !isLong || near.has(sentence) || holds(best) || holds(place?.word);
    return isHighlighted ? own.map((text, k) => word(text, first + k)) : own.join("");
  }

  function changed(index: number): JSX.Element | undefined {
    const change = changes?.find(({ sentence }) => sentence === index);
    return change && <Difference {...change} />;
  }

  const Gutter = switchOf ? "label" : "span";
  const text = (
    <div class="article scroll" ref={pane} tabIndex={0} role="region" aria-label="Text of the article">
      <ol>
        {sentences.map((sentence, i) => {
          const total = totals?.[i] ?? null;
          const strength = heat ? strengthOf(heat, total) : 0;
          const isCited = cited.some((span) => overlaps(span, sentence));
          const classes = [
            pair?.fused && pair.sentences.includes(i) && "paired",
            isCited && "cited",
            strength < 0 && "against",
          ];
          return (
            <li
              class={classes.filter(Boolean).join(" ")}
              data-citation={(current && overlaps(current, sentence)) || undefined}
              style={{ "--gain": (onlyCited ? Number(isCited) : Math.abs(strength)).toFixed(3) }}
            >
              <Gutter class="number">
                {switchOf?.(i)}
                {i + 1}
              </Gutter>
              <p dir="auto">
                {changed(i) ?? wordsIn(i)}
                {byMethod && total !== null && <small class="total">{score("sentences", total)}</small>}
              </p>
              {alone && (
                <span
                  class="alone"
                  title={`The ${choice.noun}'s probability given this sentence alone (P_sent)`}
                >
                  <span class={hundredths(alone[i]) === 0 ? "muted" : undefined}>
                    {formatProbability(alone[i])}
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
            The model stopped here, after {formatCount(embedded.tokensRead, "token")}, and did not read the
            rest
          </h3>
          <p dir="auto">{changed(sentences.length) ?? withMarks(unread, cited, current)}</p>
        </div>
      )}
    </div>
  );
  const stepper = onlyCited && cited.length > 1 && (
    <p class="citation-steps muted">
      <span aria-live="polite">
        Citation {citation + 1} of {cited.length}, best first
      </span>
      <button onClick={() => setCitation((citation + 1) % cited.length)}>Next citation</button>
    </p>
  );
  const body = !isLong ? (
    text
  ) : (
    <div class="long-article">
      {text}
      {heat && (
        <EvidenceStrip
          embedded={embedded}
          heat={heat}
          current={place}
          onStep={(next) => setStep({ highlightKey, place: next })}
        />
      )}
    </div>
  );
  return (
    <>
      {stepper}
      {body}
    </>
  );
}

function withMarks(
  { text, start }: EmbeddedDocument["unread"],
  spans: Span[],
  current?: Span,
): (string | JSX.Element)[] {
  const within = spans.filter(({ end }) => end > start).sort((a, b) => a.start - b.start);
  const cuts = [0, ...within.flatMap((span) => [Math.max(0, span.start - start), span.end - start])];
  return cuts.map((cut, i) =>
    i % 2 ? (
      <mark class="cited" data-citation={within[i >> 1] === current || undefined}>
        {text.slice(cut, cuts[i + 1])}
      </mark>
    ) : (
      text.slice(cut, cuts[i + 1])
    ),
  );
}

/**
 * Scrolls the pane to the strongest highlight. The page itself scrolls only to evidence that the reader asked
 * for.
 */
function reveal(pane: HTMLElement, asked: boolean): void {
  if (asked) return pane.querySelector("[data-citation]")?.scrollIntoView({ block: "nearest" });
  const best = pane.querySelector<HTMLElement>("[data-best]");
  if (!best) return;
  const top = best.offsetTop - pane.scrollTop;
  const hidden = top < 0 || top + 2 * best.offsetHeight > pane.clientHeight;
  if (hidden) scrollTo(pane, best);
}

function scrollTo(pane: HTMLElement, word: HTMLElement | null): void {
  if (word) pane.scrollTo({ top: word.offsetTop - pane.clientHeight / 3 });
}

/** Explains the article's colours and numbers. */
export function ArticleLegend({
  embedded,
  choice,
  heat,
  byMethod,
  cited,
  onlyCited,
}: Required<Props>): JSX.Element {
  const { kind, scale, scoredTokens, tokens } = heat;
  const foil = embedded.decisions.slice(...choice.tokens).findLast((decision) => decision.foil)?.foil;
  function meaning(): JSX.Element | string {
    if (onlyCited)
      return cited.length > 0
        ? "The evidence for your selection is highlighted."
        : "No sentence bears on what you chose.";
    if (!byMethod)
      return heat.scores.some((gain) => hundredths(gain ?? 0) > 0)
        ? `A sentence's highlight shows how much more likely the sentence makes the ${choice.noun}.`
        : `No sentence makes the ${choice.noun} likelier by 0.01.`;
    if (kind === "order")
      return "This method only ranks the words. Words with a lower rank have a fainter highlight.";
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
      {!onlyCited && byMethod && isWeak(heat, heat.scores) && <strong>{WEAK}</strong>}
      {!onlyCited && scoredTokens < tokens && <strong>{partlyScored(scoredTokens, tokens)}</strong>}
      <span>{isProbed(embedded.decisions) ? "Sentence alone, P_sent" : "P_sent is unknown"}</span>
    </p>
  );
}
