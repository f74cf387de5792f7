/** The article, a sentence to a row, lit up for one decision. */
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { overlaps, type Span } from "../../../text/span.js";
import type { DecisionEvidence, Evidence, MethodEvidence } from "../../html/evidence.js";
import { tokenName, count, probability, score } from "../format.js";
import { Bar } from "../parts.js";

type Scores = (number | null)[];

interface Props {
  evidence: Evidence;
  decision?: DecisionEvidence;
  /** One for each word. Without them, whole sentences light up by P_sent. */
  scores?: Scores;
  /** Places in the source to mark. With `onlyCited`, nothing else is lit. */
  cited: Span[];
  onlyCited: boolean;
}

function largest(scores: Scores): number {
  return scores.reduce<number>((most, value) => Math.max(most, Math.abs(value ?? 0)), 0);
}

export function Article({ evidence, decision, cited, onlyCited, ...given }: Props): JSX.Element {
  const { words, sentences, places, unread } = evidence;
  const scores = onlyCited ? undefined : given.scores;
  const scale = largest(scores ?? []);
  const pane = useRef<HTMLDivElement>(null);
  useEffect(() => reveal(pane.current!, onlyCited), [decision, scores, onlyCited, cited[0]]);

  function word(text: string, index: number): JSX.Element {
    const value = scores?.[index];
    const strength = value ? Math.abs(value) / scale : 0;
    return (
      <>
        {text[0] === " " && " "}
        <span
          class={value === null ? "word skipped" : (value ?? 0) < 0 ? "word against" : "word"}
          style={{ "--strength": strength.toFixed(3) }}
          title={value === undefined ? undefined : value === null ? "Not scored" : score(value)}
        >
          {text.replace(/^ /, "")}
        </span>
      </>
    );
  }

  return (
    <div class="article scroll" ref={pane} tabIndex={0} role="region" aria-label="Text of the article">
      <ol>
        {sentences.map(([first, end], i) => {
          const alone = decision?.sentences[i] ?? 0;
          // Any sentence "gives" a token that the model would write with none, so only the gain is lit.
          const gain = Math.max(0, alone - (decision?.probability.empty ?? 0));
          const weight = scores ? Math.max(...scores.slice(first, end).map((value) => value ?? 0)) : alone;
          const isCited = cited.some((span) => overlaps(span, places[i]));
          const paired = decision?.pair?.fused && decision.pair.sentences.includes(i);
          return (
            <li
              class={[paired && "paired", isCited && "cited"].filter(Boolean).join(" ")}
              style={{ "--gain": (onlyCited ? Number(isCited) : scores ? 0 : gain).toFixed(3) }}
              data-weight={weight}
            >
              <span class="number">{i + 1}</span>
              <p dir="auto">{words.slice(first, end).map((text, k) => word(text, first + k))}</p>
              {decision && (
                <span class="alone" title="The token's probability given this sentence alone (P_sent)">
                  <span class={alone < 0.005 ? "muted" : undefined}>{probability(alone)}</span>
                  <Bar share={alone} />
                </span>
              )}
            </li>
          );
        })}
      </ol>
      {unread.text && (
        <div class="unread">
          <h3>
            The model stopped here, after {count(evidence.tokensRead, "token")}, and did not read the rest
          </h3>
          <p dir="auto">{withMarks(unread, cited)}</p>
        </div>
      )}
    </div>
  );
}

function withMarks({ text, start }: Evidence["unread"], spans: Span[]): (string | JSX.Element)[] {
  const within = spans.filter(({ end }) => end > start).sort((a, b) => a.start - b.start);
  const cuts = [0, ...within.flatMap((span) => [Math.max(0, span.start - start), span.end - start])];
  return cuts.map((cut, i) =>
    i % 2 ? <mark class="cited">{text.slice(cut, cuts[i + 1])}</mark> : text.slice(cut, cuts[i + 1]),
  );
}

/** Scrolls the pane to the sentence that matters most. The page moves too only for evidence that the reader asked for. */
function reveal(pane: HTMLElement, asked: boolean): void {
  if (asked) return pane.querySelector(".cited")?.scrollIntoView({ block: "nearest" });
  const [best] = Array.from(pane.querySelectorAll("li")).sort(
    (a, b) => Number(b.dataset.weight) - Number(a.dataset.weight),
  );
  const top = best.offsetTop - pane.scrollTop;
  const hidden = top < 0 || top + best.offsetHeight > pane.clientHeight;
  if (hidden) pane.scrollTo({ top: best.offsetTop - pane.clientHeight / 3 });
}

/** What the article's colours and numbers mean. */
export function Key({
  decision,
  scored,
  onlyCited,
}: {
  onlyCited: boolean;
  decision: DecisionEvidence;
  scored?: MethodEvidence;
}): JSX.Element {
  const most = largest(scored?.scores ?? []);
  return (
    <p class="key muted">
      {onlyCited ? (
        <span>The evidence for what you chose is lit.</span>
      ) : scored ? (
        <span>
          {decision.foil ? `for “${tokenName(decision.foil.text)}”` : "against"} {score(-most)}{" "}
          <span class="ramp" /> {score(most)} for the token
        </span>
      ) : (
        <span>A sentence is lit by how much likelier it makes the token.</span>
      )}
      <span>Sentence alone, P_sent</span>
    </p>
  );
}
