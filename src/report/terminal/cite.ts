/** What `cite` found, for a reader who knows nothing of modes: each sentence, its verdict, its evidence, its words to check. */
import type { CitedSummary } from "../../analysis/steps/cite.js";
import type { CitedSentence } from "../../record/record.js";
import { worthChecking } from "../../support/shortlist.js";
import { clean } from "../../text/source.js";
import { count } from "../tables/table.js";
import { LEAST_SUPPORT, supportLabel } from "../wording.js";
import { heading, paint, quoted, type Style } from "./paint.js";
import { wrap } from "./table.js";

const LABEL = 10;
const SHOWN_CITATIONS = 2;

export function renderCitedSummary({ id, sentences }: CitedSummary, style: Style): string {
  const failing = sentences.filter(({ support }) => support < LEAST_SUPPORT).length;
  const key =
    sentences.length > 0
      ? `${count(sentences.length, "sentence")}, ${failing} not supported`
      : "the summary has no sentence to check";
  return [heading(id, style, key), ...renderSentences(sentences, style)].join("\n");
}

export function renderSentences(sentences: CitedSentence[], style: Style): string[] {
  const hanging = (label: string, text: string): string[] =>
    wrap(text, Math.max(20, style.width - LABEL - 4)).map(
      (line, i) => `    ${paint((i === 0 ? label : "").padEnd(LABEL), "dim", style)}${line}`,
    );

  return sentences.flatMap((sentence) => {
    const { support, citations } = sentence;
    const spans = sentence.spans.filter(worthChecking);
    const chance = support < 0.01 ? "under 1" : Math.min(99, Math.floor(100 * support));
    const verdict = `${supportLabel(sentence)}. The chance that the source supports all of it is ${chance}%.`;
    const sources = citations.slice(0, SHOWN_CITATIONS).map(({ text }) => clean(text));
    return [
      "",
      ...wrap(marked(sentence, spans), style.width - 2).map((line) => `  ${paint(line, "bold", style)}`),
      ...hanging("verdict", verdict).map((line) =>
        support < LEAST_SUPPORT ? paint(line, "red", style) : line,
      ),
      ...(sources.length > 0 ? sources : ["No sentence of the source bears on it."]).flatMap((text) =>
        hanging("source", text),
      ),
      ...spans.flatMap(({ text, reason, instead }) =>
        hanging(
          "check",
          `${quoted(text)} ${instead ? `The source says ${quoted(instead)} instead.` : reason}`,
        ),
      ),
    ];
  });
}

/** With brackets around its words to check, which show without colour. */
function marked({ text, start }: CitedSentence, spans: CitedSentence["spans"]): string {
  const lastFirst = spans.toSorted((a, b) => b.start - a.start);
  return clean(
    lastFirst.reduce(
      (text, span) => `${text.slice(0, span.start - start)}«${span.text}»${text.slice(span.end - start)}`,
      text,
    ),
  );
}
