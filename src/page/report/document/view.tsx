/** The document view: a summary, its article, and the evidence for the selected word. */
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { tellingToken } from "../../../ablation/regions.js";
import { LEAST_SUPPORT } from "../../../check/finding.js";
import type { EmbeddedDocument, Trial } from "../../../render/embedded.js";
import { heatByMethod, heatByProbing } from "../../../render/figures/heat.js";
import { matrixFigure } from "../../../render/figures/matrix.js";
import { UNPROBED } from "../../../render/wording.js";
import { overlaps } from "../../../text/span.js";
import { type Word, wordsOf } from "../../../text/words.js";
import type { Point, ReportDocument } from "../data.js";
import { formatCount } from "../format.js";
import { isPhone, MissingResult, Notices } from "../parts.js";
import { amendRoute, currentRoute, matchesUrlValue, pointRoute, replaceRoute, type Route } from "../route.js";
import { ArticlePanel, ArticleLegend } from "./article.js";
import { RequestButton, decisionsOf, EVERY_WORD, PROBING } from "./asking.js";
import { type Choice, choiceOf, wordAround, wordRoute } from "./choice.js";
import { SelectedWord } from "./chosen.js";
import { CitationList } from "./citations.js";
import { Details } from "./details.js";
import { SaveButton } from "./downloads.js";
import { Glance } from "./glance.js";
import { Matrix } from "./matrix.js";
import { NotAttributedNote } from "./panels.js";
import { Legend, MovesLegend, SummaryText } from "./summary.js";
import { MovedWords } from "./trial.js";

/** In the URL, an empty `method=` highlights the article by sentence. */
const BY_SENTENCE = "";

/** The controls that the live page adds, named after where they appear. */
export interface Controls {
  switchOf: (sentence: number) => JSX.Element;
  /** An editor that replaces the article's text. */
  editor?: JSX.Element;
  forArticle: JSX.Element;
  forSummary: JSX.Element;
  forChoice: (choice: Choice) => JSX.Element;
}

interface Props {
  summary: ReportDocument;
  embedded?: EmbeddedDocument;
  damaged?: boolean;
  trial?: Trial;
  route: Route;
  controls?: Controls;
}

export function DocumentView({ summary, embedded, damaged, trial, route, controls }: Props): JSX.Element {
  const { run, points, text } = summary;
  const words = useMemo(() => wordsOf(text, points), [summary]);
  const linked: Point | undefined = points[Number(route.decision)];
  const point = linked ?? initialDecision(summary, embedded);
  const choice = point && choiceOf(point, !linked || route.sum === "word");
  const chosenWord = words.findIndex(({ tokens }) => point && point.index < tokens[1]);

  const methods = [BY_SENTENCE, ...run.settings.methods];
  // On the live page, the URL may name a method whose scores have not arrived yet.
  const named = methods.find((name) => matchesUrlValue(name, route.method)) ?? (controls && route.method);
  const method = named ?? run.methods.find(({ baseline }) => !baseline)?.name ?? BY_SENTENCE;
  const offered = [...new Set([...methods, method])];
  // The heat is memoized, because the live page renders again at each keystroke.
  const [scored, heat] = useMemo(() => {
    if (!embedded || !choice) return [];
    const byMethod = heatByMethod(embedded, choice.tokens, method);
    return [byMethod, byMethod ?? heatByProbing(embedded, choice.tokens)];
  }, [embedded, String(choice?.tokens), method]);
  const matrix = useMemo(
    () => embedded && matrixFigure(embedded, text, words, method || undefined),
    [embedded, method],
  );

  // If a run scored only a few words, the summary marks those words.
  const hasScores = ({ tokens }: Word): boolean =>
    !!embedded?.decisions.slice(...tokens).some(({ methods }) => methods.length > 0);
  const few =
    Array.isArray(run.settings.decisions) || (run.settings.sample ?? run.settings.target) !== undefined;
  const marked = few ? words.filter(hasScores) : [];
  const probed = points.every(({ hard }) => hard !== null);
  const flags = embedded?.toCheck ?? [];
  const checked = flags.find(({ start }) => String(start) === route.check);
  const linkedSentence = embedded?.cited?.[Number(route.sentence)];
  const sentence = linkedSentence ?? embedded?.cited?.find((one) => point && overlaps(one, point));
  const highlighting = {
    byMethod: scored !== undefined,
    cited: checked ? [checked.evidence] : (sentence?.citations ?? []),
    onlyCited: (checked ?? linkedSentence) !== undefined,
  };

  const reader = useRef<HTMLDivElement>(null);
  const matrixCard = useRef<HTMLElement>(null);
  const chooseWord = (index: number): void => replaceRoute(wordRoute(points[words[index].tokens[0]]));

  function step(event: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (
      !by ||
      !point ||
      event.altKey ||
      event.metaKey ||
      (event.target as Element).matches("input, select, textarea, .matrix")
    )
      return;
    event.preventDefault();
    const from = points[Number(currentRoute().decision)] ?? point;
    if (event.shiftKey) return replaceRoute(pointRoute(points[from.index + by] ?? from));
    const edge = wordAround(from).at(by < 0 ? 0 : -1)!;
    replaceRoute(wordRoute(points[edge.index + by] ?? from));
  }
  useLayoutEffect(() => {
    addEventListener("keydown", step);
    return () => removeEventListener("keydown", step);
  });

  const notices = [
    route.decision !== undefined &&
      !linked &&
      `This summary has no decision “${route.decision}”, so another decision is shown.`,
    route.method !== undefined &&
      named === undefined &&
      `This run has no method “${route.method}”, so the article is highlighted by ${method || "sentences"}.`,
    embedded &&
      route.sentence !== undefined &&
      !linkedSentence &&
      `This summary has no cited sentence “${route.sentence}”.`,
    embedded &&
      route.check !== undefined &&
      !checked &&
      `This summary has no word to check at “${route.check}”.`,
  ];
  return (
    <>
      <Notices notices={notices} />
      <div class={trial?.outdated ? "reader outdated" : "reader"} ref={reader}>
        <section class="card summary-card" aria-label="Summary">
          <div class="card-head">
            <h2>{summary.generated ? "The model's summary" : "Supplied summary"}</h2>
            <small class="muted">
              Choose a word
              <span class="keys">
                , or step with <kbd>←</kbd> <kbd>→</kbd>
              </span>
              {matrix && (
                <>
                  {" "}
                  ·{" "}
                  <button class="link" onClick={() => matrixCard.current!.scrollIntoView()}>
                    see all at once
                  </button>
                </>
              )}
            </small>
          </div>
          <SummaryText
            summary={summary}
            words={words}
            chosen={chosenWord}
            marked={marked}
            flags={flags}
            moves={trial?.answer?.words}
            onChoose={chooseWord}
          />
          {trial && (!trial.answer || trial.outdated) && (
            <p class="missing" role="status">
              Your latest change to the article has no result yet. The colours and the numbers are from before
              it.
            </p>
          )}
          {trial?.answer ? (
            <>
              <MovesLegend />
              <MovedWords
                summary={summary}
                answer={trial.answer}
                chosen={words[chosenWord]?.start}
                onChoose={(start) => chooseWord(words.findIndex(({ end }) => start < end))}
              />
            </>
          ) : (
            <Legend marks={marked.length > 0} flags={flags.length > 0} probed={probed} />
          )}
          {controls?.forSummary}
          {embedded?.cited && (
            <CitationList
              summary={summary}
              sentences={embedded.cited}
              unchecked={embedded.unchecked}
              chosen={sentence}
              isBeforeEdits={trial !== undefined}
            />
          )}
          {choice ? (
            <SelectedWord choice={choice} embedded={embedded} route={controls ? undefined : route}>
              {controls?.forChoice(choice)}
            </SelectedWord>
          ) : (
            <p class="missing">This summary is empty, so there is nothing to explain.</p>
          )}
        </section>

        <section class="card article-card" aria-label="Article">
          <div class="card-head">
            <h2>Article</h2>
            {embedded && offered.length > 1 && (
              <div class="segments" role="group" aria-label="Light up by">
                {offered.map((name) => (
                  <button
                    aria-pressed={name === method}
                    onClick={() => amendRoute({ method: name, sentence: undefined, check: undefined })}
                  >
                    {name || "sentences"}
                  </button>
                ))}
              </div>
            )}
          </div>
          {embedded?.unread.text && (
            <p class="missing">
              The model read only the first {formatCount(embedded.tokensRead, "token")} of this article.
            </p>
          )}
          {controls?.forArticle}
          {embedded && choice && heat && !controls?.editor && (
            <ArticleLegend embedded={embedded} choice={choice} heat={heat} {...highlighting} />
          )}
          {controls?.editor ??
            (embedded && (
              <ArticlePanel
                embedded={embedded}
                choice={choice}
                heat={heat}
                changes={trial?.changes}
                switchOf={controls?.switchOf}
                {...highlighting}
              />
            ))}
          {embedded && choice && methods.length === 1 && (
            <RequestButton request={EVERY_WORD} label="Find every word's evidence">
              <MissingResult option="--method direct-gradients">
                To see which words mattered, run with
              </MissingResult>
            </RequestButton>
          )}
          {embedded && choice && method !== BY_SENTENCE && !scored && (
            <RequestButton
              request={{ methods: [method], decisions: decisionsOf(choice) }}
              label={`Score this ${choice.noun} by ${method}`}
            >
              <NotAttributedNote point={choice.point} lacks={`${choice.noun} has no scores`} />
            </RequestButton>
          )}
          {embedded && !probed && (
            <RequestButton request={PROBING} label="Read each sentence alone">
              <MissingResult option="--no-probing">
                P_sent is unknown: {UNPROBED}. To add the probing, run again on these records without
              </MissingResult>
            </RequestButton>
          )}
          {damaged && <p class="missing">This article cannot be read: the file is damaged or cut short.</p>}
          {!summary.embedded && (
            <MissingResult option={`sumscope report --embed=${shellQuoted(summary.id)}`}>
              This file does not hold this document's article. To include it, use
            </MissingResult>
          )}
        </section>

        {embedded && choice && (
          <Details embedded={embedded} choice={choice} heat={heat} wordIndex={chosenWord} {...highlighting} />
        )}
        {embedded && choice && isPhone() && (
          <Glance
            embedded={embedded}
            choice={choice}
            heat={heat}
            trial={trial}
            onShow={(card) => reader.current!.querySelector(card)?.scrollIntoView()}
          />
        )}
      </div>

      {matrix && (
        <section class="card matrix-card" aria-label="Matrix" ref={matrixCard}>
          <div class="card-head">
            <h2>Every word at once</h2>
            <SaveButton name={[summary.id, "matrix", method || "sentences"]} draw={() => matrix}>
              Save the matrix
            </SaveButton>
          </div>
          <Matrix
            svg={matrix}
            chosen={chosenWord}
            onChoose={(index, isFinal) => {
              chooseWord(index);
              if (isFinal) reader.current!.scrollIntoView();
            }}
          />
        </section>
      )}
    </>
  );
}

/**
 * Returns the decision to select when a document opens. That is the riskiest word of an unsupported sentence, if there
 * is one. Otherwise it prefers decisions with scores, and among them a name or a number that needs the article.
 */
function initialDecision({ points }: ReportDocument, embedded?: EmbeddedDocument): Point | undefined {
  const [weakest] = (embedded?.cited ?? []).toSorted((a, b) => a.support - b.support);
  const doubted =
    weakest?.support < LEAST_SUPPORT.unsupported &&
    points.find((one) => overlaps(one, weakest.spans[0] ?? weakest));
  if (doubted) return tellingToken(wordAround(doubted));
  const scored = points.filter(({ index }) => embedded?.decisions[index].methods.length);
  const pool = scored.length > 0 ? scored : points;
  const dependent = pool.filter(({ mode }) => mode === "CTX");
  const point =
    dependent.find(({ tag }) => tag === "PROPN" || tag === "NUM") ?? dependent.at(0) ?? pool.at(0);
  return point && tellingToken(wordAround(point));
}

/** Quotes an id so that a shell reads it as one argument. */
function shellQuoted(id: string): string {
  return /^[\w./:-]+$/.test(id) ? id : `'${id.replaceAll("'", "'\\''")}'`;
}
