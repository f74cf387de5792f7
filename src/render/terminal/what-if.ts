/** Renders how an edit to the source changed the probabilities of a summary's words. */
import type { WhatIf } from "../../analysis/what-if.js";
import { visible } from "../../text/printable.js";
import { formatCount } from "../tables/table.js";
import { diffWords, type DiffPart } from "../word-diff.js";
import { fineProbability, hasMoved, moveLabel, NOTHING_MOVED, scoreLabel } from "../wording.js";
import { heading, paint, quoted, type Style } from "./paint.js";
import { renderTables, wrap } from "./table.js";

/** How many characters of the summary the table shows before a word, to distinguish repeats of that word. */
const CONTEXT_LENGTH = 28;

export function renderWhatIf({ id, summary, words, regenerated }: WhatIf, style: Style): string {
  const indented = (text: string): string[] => wrap(text, style.width - 2).map((line) => `  ${line}`);
  const [moved, unmoved] = [words.filter(hasMoved), words.filter((word) => !hasMoved(word))];
  const rows = moved.map(({ start, text, before, after }) => [
    visible(text),
    fineProbability(before),
    fineProbability(after),
    scoreLabel("additive", after - before, 2),
    start > CONTEXT_LENGTH
      ? `…${summary.slice(start - CONTEXT_LENGTH, start).replace(/^\S* /, "")}`
      : summary.slice(0, start),
  ]);
  const head = ["word", "before", "after", "nats", "follows"];
  const [, ...table] = renderTables([{ title: "", head, align: "lrrrl", rows }]).split("\n");
  const others = unmoved.map((word) => `${quoted(word.text)} ${moveLabel(word).replaceAll(" ", "")}`);

  const sections = [
    [
      heading(id, style, `${moved.length} of ${formatCount(words.length, "word")} moved`),
      ...indented(summary),
    ],
    moved.length > 0 ? table : indented(NOTHING_MOVED),
  ];
  if (unmoved.length > 0) {
    const lines = indented(others.join(", "));
    sections.push([heading("Hardly moved", style), ...lines.map((line) => paint(line, "dim", style))]);
  }
  if (regenerated === summary) sections.push([heading("Written again", style, "the same summary")]);
  else if (regenerated !== undefined) {
    sections.push(
      [heading("Written again", style), ...indented(regenerated)],
      [
        heading("The difference", style, "[-gone-] and {+new+}"),
        ...indented(diffWords(summary, regenerated).map(marked).join("")),
      ],
    );
  }
  return sections.map((lines) => lines.join("\n")).join("\n\n");
}

/** Marks added and removed text as `git diff --word-diff` does. */
function marked({ text, kind }: DiffPart): string {
  if (kind === "same") return text;
  const [open, close] = kind === "added" ? ["{+", "+}"] : ["[-", "-]"];
  return `${/^\s/.test(text) ? " " : ""}${open}${text.trimStart()}${close}`;
}
