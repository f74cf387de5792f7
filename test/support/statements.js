/** Checks what is said of a token against the figures that are shown beside it, as a reader would. */
import { findingOf, modeHeading, NEEDS, needOf, formatProbability } from "../../dist/render/wording.js";

/** In hundredths, read back from the text. */
const shown = (value) => Math.round(100 * Number(formatProbability(value).replace("<0.01", "0")));
const near = (a, b) => Math.abs(a - b) <= 25;

/** Each headline, heading and filter, and what must be true wherever it is said. */
const STATEMENTS = [
  [/language model predicts the token/, ({ full, empty, lm }) => full >= 50 && lm >= 50 && empty < 50],
  [/summarizer predicts the token/, ({ full, empty, lm }) => full >= 50 && empty >= 50 && lm < 50],
  [/less likely/, ({ full, empty }) => full < empty],
  [/doubts|unlikely anyway/, ({ full }) => full < 50],
  [/makes this token likely/, ({ full, empty }) => full >= 50 && empty < 50],
  [/expects/, ({ full }) => full >= 50],
  [
    /^one sentence/i,
    ({ full, empty, best }) => best >= Math.max(50, empty + 10) && full >= Math.max(50, empty),
  ],
  [/several sentences/, ({ full, best }) => full >= 50 && best < 50],
  [/sentence adds 0\.1/, ({ empty, best }) => best < empty + 10],
  [/^Depends on the article/, ({ full, empty }) => full !== empty],
  [
    /^Needs no article|both models/,
    ({ full, empty, lm }) => full >= 50 && near(full, empty) && near(full, lm),
  ],
  [
    /^Like the|only the language model/,
    ({ full, empty, lm }) => full >= 50 && near(full, lm) && !near(full, empty),
  ],
  [
    /^A habit|only the summarizer/,
    ({ full, empty, lm }) => full >= 50 && near(full, empty) && !near(full, lm),
  ],
];
const ABOUT_NO_FIGURE = /^In between|between the regions|other guesses/;

export function checkStatements(t, decision) {
  const { full, empty, lm } = decision.probability;
  const figures = {
    full: shown(full),
    empty: shown(empty),
    lm: shown(lm),
    best: shown(Math.max(...decision.sentences)),
  };
  const said = [findingOf(decision)[0], modeHeading(decision), NEEDS[needOf(decision)] ?? []].flat();
  for (const statement of said.filter((text) => !ABOUT_NO_FIGURE.test(text))) {
    const [, holds] = STATEMENTS.find(([pattern]) => pattern.test(statement));
    t.true(holds(figures), JSON.stringify([statement, figures]));
  }
}
