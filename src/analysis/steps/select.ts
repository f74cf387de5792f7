import { idsOf } from "../../ablation/partial.js";
import { refuse } from "../../base/errors.js";
import { seededUniforms } from "../../base/random.js";
import type { Decision, SummaryRecord } from "../../record/record.js";
import { clean } from "../../text/source.js";
import { overlaps, type Span } from "../../text/span.js";
import { wordsOf } from "../../text/words.js";
import type { Context } from "./context.js";

/** The decisions that get attribution and evaluation, ascending. Warns if some that were asked for do not exist. */
export function select(context: Context, record: SummaryRecord, scoredEarlier?: Span[]): number[] {
  if (record.settings.sameDecisions) {
    if (!scoredEarlier)
      refuse('Option "sameDecisions" needs the input to be an earlier run that used an attribution method.');
    // By their places in the summary, since the tokenizer may be another.
    return [...record.decisions.keys()].filter((i) =>
      scoredEarlier.some((span) => overlaps(span, record.decisions[i])),
    );
  }
  const selected = matching(record);
  const { decisions: which, target } = record.settings;
  const { length } = record.decisions;
  const beyond = Array.isArray(which) ? which.filter((index) => index >= length) : [];
  if (beyond.length > 0) {
    context.warn(
      "NO_DECISIONS",
      `there is no decision ${beyond.join(" or ")}; the summary has 0 to ${length - 1}`,
    );
  } else if (selected.length === 0) {
    const cause =
      target === undefined ? "no token is CTX (try --decisions all)" : `no chosen token spells "${target}"`;
    context.warn("NO_DECISIONS", `nothing was attributed, since ${cause}`);
  }
  return selected;
}

/**
 * The selected decisions as a foil meets them: each word, or each place where the target stands, whole. Decisions
 * that were chosen by number stay as they are, so that one piece of a word can be contrasted too.
 */
export function foilPhrasesOf(record: SummaryRecord, selected: number[]): number[][] {
  const { settings, summary, decisions } = record;
  const chosen = new Set(selected);
  const spans =
    settings.target === undefined
      ? wordsOf(summary.text, decisions)
      : occurrences(settings.target, summary.text);
  return spans
    .map((span) => decisionsSpelling(record, span))
    .filter((pieces) => pieces.some((index) => chosen.has(index)))
    .map((pieces) => {
      if (!Array.isArray(settings.decisions)) return pieces;
      const numbered = pieces.filter((index) => chosen.has(index));
      return decisionsSpelling(record, {
        start: decisions[numbered[0]].start,
        end: decisions[numbered.at(-1)!].end,
      });
    });
}

/** The decisions that spell a stretch of the summary. A token that is only the space before a word is that word's. */
function decisionsSpelling({ decisions }: SummaryRecord, span: Span): number[] {
  const spells = (decision?: Decision): boolean => decision !== undefined && overlaps(span, decision);
  return [...decisions.keys()].filter(
    (i) =>
      spells(decisions[i]) ||
      (/^ ?$/.test(decisions[i].text) && spells(decisions[i + 1]) && /^\S/.test(decisions[i + 1].text)),
  );
}

function matching(record: SummaryRecord): number[] {
  const { settings, source, summary, decisions } = record;
  const { decisions: which, target, sample, seed } = settings;
  const targeted =
    target && new Set(occurrences(target, summary.text).flatMap((span) => decisionsSpelling(record, span)));
  const chosen = [...decisions.keys()].filter(
    (index) =>
      (which === "all" || (which === "ctx" ? decisions[index].mode === "CTX" : which.includes(index))) &&
      (!targeted || targeted.has(index)),
  );
  if (sample === undefined) return chosen;
  const draws = seededUniforms(decisions.length, "sample", seed, idsOf(source).join());
  return chosen
    .sort((a, b) => draws[a] - draws[b])
    .slice(0, sample)
    .sort((a, b) => a - b);
}

/** Where the words stand whole in the text, in any letter case. Failing that, where they are part of a word. */
function occurrences(words: string, text: string): Span[] {
  const pattern = clean(words)
    .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
    .replace(/['’]/g, "['’]")
    .replaceAll(" ", "\\s+");
  const find = (source: string): Span[] =>
    Array.from(text.matchAll(new RegExp(source, "giu")), (match) => ({
      start: match.index,
      end: match.index + match[0].length,
    }));
  const whole = find(`(?<![\\p{L}\\p{N}])${pattern}(?![\\p{L}\\p{N}])`);
  return whole.length > 0 ? whole : find(pattern);
}
