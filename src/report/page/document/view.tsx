import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { overlaps } from "../../../text/span.js";
import { bySentence, type Evidence, type MethodEvidence } from "../../html/evidence.js";
import { labelOf } from "../characters.js";
import { loadEvidence, type Point, type Summary } from "../data.js";
import { count } from "../format.js";
import { Missing } from "../parts.js";
import { WordsToCheck } from "../review.js";
import { currentRoute, pointRoute, replaceRoute, type Route } from "../route.js";
import { Article, Key } from "./article.js";
import { Chosen } from "./chosen.js";
import { Citations } from "./citations.js";
import { Downloads } from "./downloads.js";
import { FourTests, Guesses, TopWords, Unpicked } from "./panels.js";
import { DocumentPicker } from "./picker.js";
import { Legend, SummaryText, wordAround } from "./summary.js";

/** In the address, `method=` with no name lights the article by sentence. */
const BY_SENTENCE = "";

export function DocumentView({ summary, route }: { summary: Summary; route: Route }): JSX.Element {
  const { settings } = summary.run;
  const { evidence, damaged } = useEvidence(summary);
  const point: Point | undefined = summary.points[Number(route.decision)] ?? opening(summary, evidence);
  const decision = point && evidence?.decisions[point.index];
  const method =
    [BY_SENTENCE, ...settings.methods].find((name) => name === route.method) ??
    summary.run.methods.find(({ baseline }) => !baseline)?.name ??
    BY_SENTENCE;
  const scoresOf = ({ index }: Point): MethodEvidence[] =>
    evidence?.decisions[index].methods.filter((one) => one.method === method) ?? [];
  const word = point ? wordAround(point) : [];
  const summable = word.flatMap(scoresOf);
  const summed = route.sum === "word" && summable.length > 1;
  const scored = summed ? sumOf(summable) : point && scoresOf(point).at(0);
  // Where a run scored only a few tokens, readers need to be shown which.
  const few = Array.isArray(settings.decisions) || (settings.sample ?? settings.target) !== undefined;
  const marked = few ? summary.points.filter(({ index }) => evidence?.decisions[index].methods.length) : [];
  const flags = evidence?.toCheck ?? [];
  const sentence = evidence?.cited?.find((one) => point && overlaps(one, point));
  const checked = flags.find(({ start }) => String(start) === route.check);
  const onlyCited = (route.sentence ?? route.check) !== undefined;
  const reader = useRef<HTMLDivElement>(null);
  function choose(next: Point): void {
    replaceRoute(pointRoute(next));
    if (matchMedia("(width < 900px)").matches) reader.current!.scrollIntoView();
  }

  function step(event: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by || !point || event.altKey || event.metaKey || (event.target as Element).matches("input, select"))
      return;
    event.preventDefault();
    const from = summary.points[Number(currentRoute().decision)] ?? point;
    choose(summary.points[from.index + by] ?? from);
  }
  useLayoutEffect(() => {
    addEventListener("keydown", step);
    return () => removeEventListener("keydown", step);
  });

  return (
    <>
      <DocumentPicker summary={summary} method={route.method} />
      {route.decision !== undefined && !summary.points[Number(route.decision)] && (
        <p class="missing" role="alert">
          This summary has no decision “<bdi>{route.decision}</bdi>”, so another is shown.
        </p>
      )}
      {route.method !== undefined && route.method !== method && (
        <p class="missing" role="alert">
          This run has no method “<bdi>{route.method}</bdi>”, so it is lit by {method || "sentences"}.
        </p>
      )}
      <div class="reader" ref={reader}>
        <section class="card summary-card" aria-label="Summary">
          <div class="card-head">
            <h2>{summary.generated ? "The model's summary" : "Supplied summary"}</h2>
            <small class="muted">
              Choose a word, or step with <kbd>←</kbd> <kbd>→</kbd>
            </small>
          </div>
          <SummaryText summary={summary} chosen={point} marked={marked} flags={flags} onChoose={choose} />
          <Legend marks={marked.length > 0} flags={flags.length > 0} />
          {evidence?.cited && (
            <Citations summary={summary} sentences={evidence.cited} chosen={sentence} route={route} />
          )}
          {point ? (
            <Chosen point={point} word={word} decision={decision} route={route} summable={summable.length} />
          ) : (
            <p class="missing">This summary is empty, so there is nothing to explain.</p>
          )}
        </section>

        <section class="card article-card" aria-label="Article">
          <div class="card-head">
            <h2>Article</h2>
            {evidence && settings.methods.length > 0 && (
              <div class="segments" role="group" aria-label="Light up by">
                {[BY_SENTENCE, ...settings.methods].map((name) => (
                  <button
                    aria-pressed={name === method}
                    onClick={() => replaceRoute({ ...route, method: name })}
                  >
                    {name || "sentences"}
                  </button>
                ))}
              </div>
            )}
          </div>
          {evidence?.unread.text && (
            <p class="missing">
              The model read only the first {count(evidence.tokensRead, "token")} of this article.
            </p>
          )}
          {decision && <Key decision={decision} scored={scored} onlyCited={onlyCited} />}
          {evidence && (
            <Article
              evidence={evidence}
              decision={decision}
              scores={scored?.scores}
              cited={checked ? [checked.evidence] : (sentence?.citations ?? [])}
              onlyCited={onlyCited}
            />
          )}
          {decision && settings.methods.length === 0 && (
            <Missing option="--method integrated-gradients">To see which words mattered, run with</Missing>
          )}
          {decision && method !== BY_SENTENCE && !scored && <Unpicked point={point} lacks="word scores" />}
          {damaged && <p class="missing">This article cannot be read: the file is damaged or cut short.</p>}
          {!summary.embedded && (
            <Missing option={`sumscope report --embed=${quoted(summary.id)}`}>
              This file does not hold this document's article. To include it, use
            </Missing>
          )}
        </section>

        {evidence && decision && (
          <section class="card evidence-card" aria-label="Evidence">
            <h3>What each model would write here</h3>
            <Guesses decision={decision} label={labelOf(summary.text, point)} />
            {scored && (
              <>
                <h3>
                  Words that matter most{summed && " to the whole word"}, by {method}
                </h3>
                <TopWords evidence={evidence} scored={scored} />
              </>
            )}
            <h3>Do the scores hold up?</h3>
            <FourTests decision={decision} point={point} />
            <h3>Words to check in this summary</h3>
            <WordsToCheck run={summary.run} spans={evidence.toCheck} />
            <h3>Figures for a paper, as SVG</h3>
            <Downloads point={point} evidence={evidence} scored={scored ?? bySentence(evidence, decision)} />
          </section>
        )}
      </div>
    </>
  );
}

function useEvidence(summary: Summary): { evidence?: Evidence; damaged?: boolean } {
  const [loaded, setLoaded] = useState<{ summary: Summary; evidence?: Evidence; damaged?: boolean }>();
  useEffect(() => {
    let wanted = true;
    if (summary.embedded) {
      loadEvidence(summary).then(
        (evidence) => wanted && setLoaded({ summary, evidence }),
        () => wanted && setLoaded({ summary, damaged: true }),
      );
    }
    return () => {
      wanted = false;
    };
  }, [summary]);
  return loaded?.summary === summary ? loaded : {};
}

/** Log-probabilities add, so the scores of a word's tokens do. */
function sumOf(tokens: MethodEvidence[]): MethodEvidence {
  const scores = tokens[0].scores.map((_, word) => {
    const known = tokens.map(({ scores }) => scores[word]).filter((value) => value !== null);
    return known.length > 0 ? known.reduce((sum, value) => sum + value) : null;
  });
  return { method: tokens[0].method, scores, residual: tokens.find(({ residual }) => residual)?.residual };
}

/** The decision that a document opens on: the first with something to show. */
function opening({ points }: Summary, evidence?: Evidence): Point | undefined {
  return (
    points.find(({ index }) => evidence?.decisions[index].methods.length) ??
    points.find(({ mode }) => mode === "CTX") ??
    points[0]
  );
}

/** An id as one word of a shell command. */
function quoted(id: string): string {
  return /^[\w./:-]+$/.test(id) ? id : `'${id.replaceAll("'", "'\\''")}'`;
}
