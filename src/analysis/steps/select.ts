import { idsOf } from "../../ablation/partial.js";
import { refuse } from "../../errors.js";
import { seededUniforms } from "../../random.js";
import type { Decision, SummaryRecord } from "../../record.js";
import { clean } from "../../text/source.js";
import { overlaps, type Span } from "../../text/span.js";
import type { Context } from "./context.js";

/** The decisions that get attribution and evaluation, ascending. Warns if some that were asked for do not exist. */
export function select(context: Context, record: SummaryRecord, scoredEarlier?: Span[]): number[] {
  if (record.settings.sameDecisions) {
    if (!scoredEarlier) refuse('Option "sameDecisions" needs an earlier run with a method as its data.');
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

function matching({ settings, source, summary, decisions }: SummaryRecord): number[] {
  const { decisions: which, target, sample, seed } = settings;
  const targets = target === undefined ? undefined : occurrences(target, summary.text);
  const wanted = (decision: Decision, index: number): boolean =>
    (which === "all" || (which === "ctx" ? decision.mode === "CTX" : which.includes(index))) &&
    (targets?.some((span) => overlaps(span, decision)) ?? true);

  const chosen = [...decisions.keys()].filter((index) => wanted(decisions[index], index));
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
