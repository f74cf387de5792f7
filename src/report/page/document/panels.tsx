/** What stands behind one decision: the models' guesses, the words that scored most, and the four tests. */
import type { JSX } from "preact";
import { TESTS } from "../../../evaluation/budgets.js";
import type { Settings } from "../../../record.js";
import { type Curve, curvePanel, methodKey } from "../../figures/curves.js";
import type { DecisionEvidence, Evidence, MethodEvidence } from "../../html/evidence.js";
import { tokenName, percent, probability, score } from "../format.js";
import type { Point } from "../data.js";
import { CONFIGURATIONS } from "../modes.js";
import { Bar, Figure, Missing } from "../parts.js";

/** Each model's likeliest tokens. The real token, named `label`, is added where it is not among them. */
export function Guesses({ decision, label }: { decision: DecisionEvidence; label: string }): JSX.Element {
  return (
    <div class="guesses">
      {CONFIGURATIONS.map(([key, name, reads]) => {
        const top = decision.top[key];
        if (!top) return null;
        const real = { id: decision.id, text: label, probability: decision.probability[key]! };
        const rows = top.some(({ id }) => id === real.id) ? top : [...top, real];
        return (
          <div role="group" aria-label={`${name}, ${reads}`}>
            <h4>
              {name} <small class="muted">{reads}</small>
            </h4>
            {rows.map((row) => (
              <p class={row === real ? "real outside" : row.id === real.id ? "real" : undefined}>
                <bdi>{row.id === real.id ? label : tokenName(row.text)}</bdi>
                <span>{probability(row.probability)}</span>
                <Bar share={row.probability} />
              </p>
            ))}
          </div>
        );
      })}
    </div>
  );
}

export function TopWords({ evidence, scored }: { evidence: Evidence; scored: MethodEvidence }): JSX.Element {
  const { words, sentences } = evidence;
  const isRepeated = (text: string): boolean => words.filter((word) => word.trim() === text).length > 1;
  const ranked = scored.scores
    .flatMap((value, i) =>
      value
        ? [{ value, text: words[i].trim() || "␣", sentence: sentences.findIndex(([, end]) => i < end) + 1 }]
        : [],
    )
    .sort((a, b) => b.value - a.value)
    .slice(0, 5);
  const largest = Math.max(...ranked.map(({ value }) => Math.abs(value)));
  return (
    <>
      <p class="top-words">
        {ranked.length === 0 && "Every word scores 0."}
        {ranked.map(({ value, text, sentence }) => (
          <span
            class={value < 0 ? "word against" : "word"}
            style={{ "--strength": String(Math.abs(value) / largest) }}
          >
            <bdi>{text}</bdi>{" "}
            <small>
              {scored.method !== "lead" && score(value)}
              {isRepeated(text) && ` in sentence ${sentence}`}
            </small>
          </span>
        ))}
      </p>
      {scored.residual !== undefined && (
        <Missing option="--steps">
          These scores did not converge: their sum is off by {percent(scored.residual)}. Raise
        </Missing>
      )}
    </>
  );
}

export function FourTests(props: { decision: DecisionEvidence; point: Point }): JSX.Element {
  const { methods, settings } = props.point.summary.run;
  const evaluated = props.decision.methods.filter(({ curves }) => curves);
  if (!settings.evaluate) {
    const option = methods.length > 0 ? "--evaluate" : "--method occlusion --evaluate";
    return <Missing option={option}>To put the scores to four tests, run with</Missing>;
  }
  if (evaluated.length === 0) return <Unpicked point={props.point} lacks="curves" />;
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
    </>
  );
}

/** For a decision that the run's attribution passed over. */
export function Unpicked({ point, lacks }: { point: Point; lacks: string }): JSX.Element {
  const { settings } = point.summary.run;
  const narrowing = (["sample", "target"] as const).filter((name) => settings[name] !== undefined);
  return (
    <Missing option="--decisions all">
      This token has no {lacks}, because {whyUnpicked(point, settings)}. To cover every token, run{" "}
      {narrowing.map((name) => (
        <>
          without <code>--{name}</code> and{" "}
        </>
      ))}
      with
    </Missing>
  );
}

function whyUnpicked({ mode, index }: Point, { decisions, target, sample, sameDecisions }: Settings): string {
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
