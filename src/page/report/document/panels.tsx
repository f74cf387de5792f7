/**
 * The detail panels for one decision: the models' top predictions, the highest-scoring words, and the four
 * tests.
 */
import type { JSX } from "preact";
import { strengthOf, strongestFirst } from "../../../attribution/strength.js";
import { TESTS } from "../../../evaluation/budgets.js";
import type { Settings } from "../../../record/record.js";
import type { EmbeddedDecision, EmbeddedDocument } from "../../../render/embedded.js";
import { type Curve, curvePanel, methodKey } from "../../../render/figures/curves.js";
import { type Heat, sentenceScores } from "../../../render/figures/heat.js";
import { visible } from "../../../text/printable.js";
import type { Point } from "../data.js";
import { tokenName, percent, formatProbability, score } from "../format.js";
import { CONFIGURATIONS } from "../modes.js";
import { Bar, Figure, MissingResult } from "../parts.js";
import { RequestButton, EVERY_WORD } from "./asking.js";
import type { Choice } from "./choice.js";

/**
 * Lists each model's likeliest tokens. The actual token, shown as `label`, is appended if it is not among
 * them.
 */
export function TopPredictions({
  decision,
  label,
}: {
  decision: EmbeddedDecision;
  label: string;
}): JSX.Element {
  return (
    <div class="guesses">
      {CONFIGURATIONS.map(([key, name, reads]) => {
        const top = decision.top[key];
        if (!top) return null;
        const real = { id: decision.id, text: label, probability: decision.probability[key]! };
        const rows = top.some(({ id }) => id === real.id) ? top : [...top, real];
        const nameOf = (row: (typeof rows)[0]): string => (row.id === real.id ? label : tokenName(row));
        /** "up" may start a word or go on with one. Where both are listed, the second is marked. */
        const continues = (row: (typeof rows)[0]): boolean =>
          !/^\s/.test(row.id === real.id ? decision.text : row.text) &&
          rows.some((other) => other !== row && nameOf(other) === nameOf(row));
        return (
          <div role="group" aria-label={`${name}, ${reads}`}>
            <h4>
              {name} <small class="muted">{reads}</small>
            </h4>
            {rows.map((row) => (
              <p class={row === real ? "real outside" : row.id === real.id ? "real" : undefined}>
                <bdi>{continues(row) ? `…${nameOf(row)}` : nameOf(row)}</bdi>
                <span>{formatProbability(row.probability)}</span>
                <Bar share={row.probability} />
              </p>
            ))}
          </div>
        );
      })}
    </div>
  );
}

const TOP_COUNT = 5;

/**
 * Lists the words with the strongest positive or negative scores, or the sentences for a sentence-level
 * method.
 */
export function TopScores({
  embedded,
  choice,
  heat,
}: {
  embedded: EmbeddedDocument;
  choice: Choice;
  heat: Heat;
}): JSX.Element {
  const { words, sentences, decisions } = embedded;
  const ofSentences = heat.kind === "sentences";
  const scores = ofSentences ? sentenceScores(embedded, heat) : heat.scores;
  const ranked = strongestFirst(heat.kind, scores)
    .filter((i) => strengthOf(heat, scores[i]) !== 0)
    .slice(0, TOP_COUNT);
  const placeOf = (i: number): string | false =>
    words.filter((word) => word.trim() === words[i].trim()).length > 1 &&
    ` in sentence ${sentences.findIndex(({ words: [, end] }) => i < end) + 1}`;
  const residuals = decisions
    .slice(...choice.tokens)
    .flatMap(({ methods }) => methods.find(({ method }) => method === heat.name)?.residual ?? []);
  return (
    <>
      <h3>
        {ofSentences ? "Sentences" : "Words"} that matter most, by {heat.name}
      </h3>
      <p class="top-words">
        {ranked.length === 0 && "Every score is 0."}
        {ranked.map((i) => {
          const strength = strengthOf(heat, scores[i]);
          return (
            <span
              class={strength < 0 ? "word against" : "word"}
              style={{ "--strength": String(Math.abs(strength)) }}
            >
              <bdi>{ofSentences ? `Sentence ${i + 1}` : visible(words[i])}</bdi>{" "}
              <small>
                {score(heat.kind, scores[i]!)}
                {!ofSentences && placeOf(i)}
              </small>
            </span>
          );
        })}
      </p>
      {residuals.length > 0 && (
        <MissingResult option="--steps">
          These scores did not converge: a token's sum is off by {percent(Math.max(...residuals))}. Raise
        </MissingResult>
      )}
    </>
  );
}

/** `method` is the attribution method that currently highlights the article, if there is one. */
export function FourTests(props: { decision: EmbeddedDecision; point: Point; method?: string }): JSX.Element {
  const { decision, point, method = EVERY_WORD.methods![0] } = props;
  const { methods, settings } = point.summary.run;
  const evaluated = decision.methods.filter(({ curves }) => curves);
  const requestButton = (fallback?: JSX.Element): JSX.Element => (
    <RequestButton
      request={{ methods: [method], decisions: [point.index], evaluate: true }}
      label={`Put ${method} to the four tests`}
    >
      {fallback}
    </RequestButton>
  );
  if (evaluated.length === 0) {
    const option = methods.length > 0 ? "--evaluate" : "--method occlusion --evaluate";
    return requestButton(
      settings.evaluate ? (
        <NotAttributedNote point={point} lacks="token has no curves" />
      ) : (
        <MissingResult option={option}>To put the scores to four tests, run with</MissingResult>
      ),
    );
  }
  const names = evaluated.map(({ method }) => method);
  return (
    <>
      <p class="muted">
        NLL is the model's surprise at the token. It should fall when the model sees only what a method ranks
        highest, and rise when that is taken away.
      </p>
      <Figure plot={(width) => methodKey(names, methods, width)} />
      <div class="panels">
        {TESTS.map((test) => {
          const curves = evaluated.map(({ method, curves }): Curve => ({
            method,
            estimates: curves![test].map((mean) => ({ mean, interval: null })),
          }));
          return <Figure plot={(width) => curvePanel(curves, { test, methods, width, height: 160 })} />;
        })}
      </div>
      {!names.includes(method) && requestButton()}
    </>
  );
}

/** Explains why the run did not attribute a decision. */
export function NotAttributedNote({ point, lacks }: { point: Point; lacks: string }): JSX.Element {
  const { settings } = point.summary.run;
  const narrowing = (["sample", "target"] as const).filter((name) => settings[name] !== undefined);
  return (
    <MissingResult option="--decisions all">
      This {lacks}, because {whyNotAttributed(point, settings)}. To cover every token, run{" "}
      {narrowing.map((name) => (
        <>
          without <code>--{name}</code> and{" "}
        </>
      ))}
      with
    </MissingResult>
  );
}

function whyNotAttributed(
  { mode, index }: Point,
  { decisions, target, sample, sameDecisions }: Settings,
): string {
  if (sameDecisions) return "the earlier run had none for it";
  if (decisions === "ctx" && mode !== "CTX") return `only CTX tokens were scored, and it is ${mode}`;
  if (Array.isArray(decisions) && !decisions.includes(index))
    return `only decisions ${decisions.join(", ")} were scored`;
  const limits = [
    target !== undefined && `those that spell “${target}”`,
    sample !== undefined && `${sample} drawn from each summary`,
  ];
  return `the run scored only ${limits.filter(Boolean).join(", and of those ") || "other tokens"}`;
}
