// Runs the check with a function in place of the judge, and keeps what that function was asked.
import { prepareToCite } from "../../dist/analysis/prepare.js";
import { citeSummary } from "../../dist/check/cite/cite.js";
import { ROOM } from "../../dist/check/cite/passages.js";
import { CITE_WEIGHTS } from "../../dist/check/cite/weights.js";
import { applyGate } from "../../dist/check/gate.js";

export const [YES, NO] = [3, -6];

export const passes = (citations, failBelow) => applyGate(citations, failBelow).passed;

/** `given` is one text or a list of sources. `answer` gives the log-odds for a passage and a statement. */
export async function cite(given, summary, answer = () => YES, options = {}) {
  const { question, signal = new AbortController().signal } = options;
  const { sources } = prepareToCite({ [Array.isArray(given) ? "sources" : "text"]: given, summary }, "0");
  const asked = [];
  async function ask(passage, statement) {
    asked.push({ passage, statement });
    return answer(passage, statement);
  }
  const checker = { ask, room: ROOM, weights: CITE_WEIGHTS, signal };
  const result = await citeSummary(sources, summary, checker, question);
  return { ...result, asked, cited: result.sentences[0]?.citations.map(({ text }) => text) };
}
