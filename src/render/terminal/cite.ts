/**
 * Renders the results of `cite` for a reader who does not know the modes: each sentence with its verdict,
 * evidence and words to check.
 */
import type { CitedSummary } from "../../check/check.js";
import { findingsOf, LEAST_SUPPORT, worthChecking } from "../../check/finding.js";
import type { CitedSentence, Unchecked } from "../../record/record.js";
import { clean } from "../../text/source.js";
import { formatCount } from "../tables/table.js";
import { markNotes, supportLabel, uncheckedNotes } from "../wording.js";
import { heading, paint, quoted, type Style } from "./paint.js";
import { field } from "./review.js";
import { wrap } from "./table.js";

export function renderCitedSummary({ id, sentences, unchecked }: CitedSummary, style: Style): string {
  const failing = sentences.filter(({ support }) => support < LEAST_SUPPORT.unsupported).length;
  const unread = unchecked.filter(({ kind }) => kind === "unreadable").length;
  const key =
    sentences.length > 0
      ? `${formatCount(sentences.length, "sentence")}, ${failing} not supported${unread > 0 ? `; ${unread} more not checked` : ""}`
      : "nothing was checked";
  return [heading(id, style, key), ...renderSentences(sentences, unchecked, style)].join("\n");
}

export function renderSentences(sentences: CitedSentence[], unchecked: Unchecked[], style: Style): string[] {
  const checked = sentences.flatMap((sentence) => {
    const { support, citations } = sentence;
    const findings = findingsOf(sentence).filter(worthChecking);
    const chance = support < 0.01 ? "under 1" : Math.min(99, Math.floor(100 * support));
    const claim = sentence.verdict === "about-source" ? "lacks this" : "supports all of it";
    const verdict = field(
      "verdict",
      `${supportLabel(sentence)}. The chance that the source ${claim} is ${chance}%.`,
      4,
      style,
    );
    return [
      "",
      ...wrap(marked(sentence, findings), style.width - 2).map((line) => `  ${paint(line, "bold", style)}`),
      support < LEAST_SUPPORT.unsupported ? paint(verdict, "red", style) : verdict,
      ...(citations.length > 0
        ? quotations(citations)
        : ["No sentence of the source is relevant to this claim."]
      ).map((text) => field("source", text, 4, style)),
      ...findings.map(({ text, reason, sourceSays }) =>
        field(
          "check",
          `${quoted(text)} ${sourceSays ? `The source says ${quoted(sourceSays)} instead.` : reason}`,
          4,
          style,
        ),
      ),
      ...markNotes(sentence).map((note) => field("mark", clean(note), 4, style)),
    ];
  });
  const notes = uncheckedNotes(unchecked).flatMap(({ label, texts, reason }) =>
    wrap(clean(`${label}: ${texts} ${reason}`), style.width - 2).map((line) => `  ${line}`),
  );
  return [...checked, ...(notes.length > 0 ? ["", ...notes] : [])];
}

/** Returns each citation joined with its context, in the source's order. */
function quotations(citations: CitedSentence["citations"]): string[] {
  const groups: CitedSentence["citations"][] = [];
  for (const citation of citations)
    if (!citation.context || !groups.at(-1)?.push(citation)) groups.push([citation]);
  return groups.map((group) => {
    const texts = group.sort((a, b) => a.start - b.start).map(({ text }) => clean(text));
    return `${group[0].source === undefined ? "" : `[${group[0].source}] `}${texts.join(" / ")}`;
  });
}

/** Returns the sentence with «brackets» around the words to check, so that they show without colour. */
function marked({ text, start }: CitedSentence, spans: CitedSentence["spans"]): string {
  const lastFirst = spans.toSorted((a, b) => b.start - a.start);
  return clean(
    lastFirst.reduce(
      (text, span) => `${text.slice(0, span.start - start)}«${span.text}»${text.slice(span.end - start)}`,
      text,
    ),
  );
}
