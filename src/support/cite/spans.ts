/** From each word's risk to the spans that a reader should check, each with its reason. */
import type { CitedSentence } from "../../record/record.js";
import { rounded } from "../../record/rounding.js";
import { overlaps, type Span } from "../../text/span.js";
import { phrasesOf } from "../candidates.js";
import type { Passages } from "../passages.js";
import { withSigns } from "../terms.js";
import { isFigure, type Word } from "./features.js";
import { sourceVersionOf } from "./instead.js";
import type { Reading } from "./reading.js";

/** A word joins a span at this risk, unless another word of its claim is far riskier. */
const FLAGGED = { least: 0.15, shareOfRiskiest: 0.5 };
/** A claim with no such word still gives its riskiest, from this risk up. */
const LEAST_LISTED = 0.01;
/** The unflagged words that a span may bridge. */
const BRIDGE = 2;

/** Offsets index the claim's own text. */
export function spansOf(
  reading: Reading,
  words: Word[],
  risks: number[],
  passages: Passages,
): (Span & Omit<CitedSentence["spans"][number], "text">)[] {
  const riskiest = Math.max(...risks);
  const least = Math.max(
    LEAST_LISTED,
    Math.min(riskiest, Math.max(FLAGGED.least, FLAGGED.shareOfRiskiest * riskiest)),
  );
  const facts = phrasesOf(reading.text).filter(({ kind }) => kind !== "word");
  /** A name or a figure is flagged whole. */
  const whole = (word: Word): Span =>
    withSigns(reading.text, facts.find((fact) => overlaps(fact, word)) ?? word);

  const runs: number[][] = [];
  words.forEach((word, i) => {
    if (risks[i] < least) return;
    const last = runs.at(-1)?.at(-1);
    if (last !== undefined && (i - last - 1 <= BRIDGE || overlaps(whole(words[last]), whole(word))))
      runs.at(-1)!.push(i);
    else runs.push([i]);
  });

  const contradicted = reading.judgements.some(({ contradiction }) => Math.exp(contradiction) >= 0.5);
  return runs.map((run) => {
    const byRisk = run.toSorted((a, b) => risks[b] - risks[a]);
    const [worst] = byRisk;
    const span = { start: whole(words[run[0]]).start, end: whole(words[run.at(-1)!]).end };
    const instead = contradicted
      ? byRisk.map((i) => sourceVersionOf(words[i], reading, passages)).find(Boolean)
      : undefined;
    const reason = reasonFor(
      words.filter((word) => overlaps(word, span)),
      words[worst],
      contradicted,
    );
    return { ...span, risk: rounded(risks[worst]), reason, ...(instead && { instead }) };
  });
}

function reasonFor(words: Word[], worst: Word, contradicted: boolean): string {
  const content = words.filter(({ kind }) => kind);
  const absent = content.filter((word) => word.absent);
  if (worst.negates) return "The closest sentence of the source has no such negation.";
  if (absent.length > 0 && absent.length === content.length) return "It is not in the source.";
  if (contradicted) return "The source seems to say otherwise.";
  if (absent.length > 0)
    return `The source does not have ${absent
      .slice(0, 3)
      .map(({ text }) => `“${text}”`)
      .join(" or ")}.`;
  if (!worst.inPlace && (worst.kind === "name" || isFigure(worst)))
    return "The source has it, but in another connection.";
  return "The closest sentences of the source do not clearly say this.";
}
