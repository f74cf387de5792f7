/**
 * Sentence boundaries in English prose. Each gap between words is judged by the words beside it, so the time is linear.
 */
import { gluedPlaces, NOTE_MARKS } from "./glued.js";
import type { Span } from "./span.js";

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

/** Abbreviations that lead into a name, and so end no sentence. */
const TITLES = setOf(`mr mrs ms messrs dr drs prof rev fr msgr hon rt sen sens rep reps gov govs pres amb atty
  gen lt col maj capt cmdr adm brig sgt cpl pvt pfc spc det insp supt mt v vs cf e.g i.e viz suppl`);

/** Abbreviations that may also end a sentence. Initials and the likes of "U.S." are known by their shape. */
const ABBREVIATIONS =
  setOf(`jr sr st ste ft co corp inc ltd bros dept univ assn ave blvd rd etc al approx ph.d ext extd supp
  jan feb aug sept sep oct nov dec ala ariz calif colo conn fla ga kan ky md mich minn neb nev okla tenn va vt wis`);

/** Abbreviations only before a number: "No. 1", but "He said no. Then he left." */
const BEFORE_NUMBERS =
  setOf(`no nos n° nr num vol vols iss fig figs pp art arts sec secs sect sects ch chap chaps eq eqs eqn eqns
  ref refs tab tabs est ext tel mar apr jun jul alg app appx cor def lem prop thm ex exp expt para paras pt pts ed ver
  supp ca circ cit op doi ibid conc diam temp max min avg var resp cat acc chr pos obs reg`);
/** Others of that kind are known by having no vowel: "Tbl. 2". */
const CONSONANTS = /^[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,3}$/;
/** "3", "~40", "$5", "S1", "A.2" or "IV". */
const NUMBER = /^(?:[~≈<>±−\p{Sc}]?\d|\p{Lu}\.?\d|[IVX]{2,}(?!\p{L}))/u;

/** Words that are capitalised to open a sentence, and hardly ever as part of a name. */
const OPENERS =
  setOf(`A An The This That These Those There Here I He She It We They You His Her Its Our Their My Your
  And But Or So Yet If As At In On For From With By To Of After Before Since While Although Though Because Despite
  However Meanwhile Then Now Still Also Instead According Last Some Many Most Both All Each Other Others One Not
  What When Where Which Who Why How Did Does Is Are Was Were`);

/** Words after which a line cannot be complete. */
const DANGLING = /^(?:the|a|an|of|to|and|or|by|with|from|at|in|for)$|,$/;

/** These may end a headline, but not if what follows is a number or a name. */
const OFTEN_DANGLING =
  /^(?:on|as|into|onto|over|about|after|before|since|until|between|during|than|that|its|his|her|their|is|was|are|were)$/;

const LINE_END = /\r\n|[\n\v\f\r\u2028\u2029]/g;
/** Notes may follow a stop. In a paper's plain text they are bare numbers: "in mice.12,13". */
const STOP = new RegExp(
  `^(?<stem>.*?)(?<stop>[.!?…。！？]+)(?<closers>["'’”»)\\]]*)(?:${NOTE_MARKS.source}*|(?<bare>[1-9]\\d{0,2}(?:[,–-]\\d{1,3})*))$`,
  "u",
);
/** Multi-News marks the ends of its paragraphs and its stories with these. */
const SEPARATOR = /^(?:\|{5}|story_separator_special_tag|NEWLINE_CHAR)$/;
/** Blank space, except for one space after a plain letter or a comma. That is nearly all, and ends no sentence. The last counts, for the length of its line. */
const NOTABLE_SPACE = /(?!(?<=[a-z,])(?<!special_tag) \S+\s+\S)\s+/g;
const SPEAKER = /^[^\s:]{1,24}(?: [^\s:]{1,24})?: ?\S/;
const OPENING_MARKS = /^["'`‘“«([]+/u;
const INITIALS = /^(?:\p{L}\p{M}*\.)*\p{L}\p{M}*$/u;
const LIST_MARKER = /^(?:\d{1,2}|[a-z])\.\)?$/;
/** "b)", "(c)" or "ii)" opens a list's item, although it is in lower case. */
const LETTERED_ITEM = /^\(?(?:[a-z]|[ivx]{2,4})\)$/;

/** No rule needs more of a word than this, and no pattern is slow on so little. */
const WORD_EDGE = 40;
/** The narrowest that text is taken to be wrapped at, when none of its lines shows that it is. */
const USUAL_WIDTH = 60;

/** What lies between two words: blank space, or nothing if they are glued. */
interface Gap extends Span {
  before: string;
  after: string;
  lineEnds: number;
  /** The length of the line up to here. */
  column: number;
}

/** Ordered, trimmed, non-empty spans that cover every character but blank space. */
export function splitSentences(text: string): Span[] {
  let width: number | undefined; // only a single line end needs it
  const cased = /\p{Lu}/u.test(text);
  const dialogue = isDialogue(text);
  const sentences: Span[] = [];
  const first = text.length - text.trimStart().length;
  let start = first;
  for (const gap of gapsOf(text)) {
    const isListMarker = gap.start - start === gap.before.length && LIST_MARKER.test(gap.before);
    const isFirstLine = gap.start - gap.column === first;
    if (SEPARATOR.test(gap.after)) continue;
    if (
      SEPARATOR.test(gap.before) ||
      gap.lineEnds > (dialogue ? 0 : 1) ||
      (gap.lineEnds === 1 && endsLineOnPurpose(gap, (width ??= wrapWidth(text)), isFirstLine)) ||
      (!isListMarker && endsSentence(gap, cased))
    ) {
      sentences.push({ start, end: gap.start });
      start = gap.end;
    }
  }
  if (start < text.length) sentences.push({ start, end: text.trimEnd().length });
  return sentences;
}

/** In a dialogue, most lines start with a speaker, and none is wrapped. */
function isDialogue(text: string): boolean {
  const lines = text.split(LINE_END).filter((line) => /\S/.test(line));
  const turns = lines.filter((line) => SPEAKER.test(line)).length;
  return turns >= 2 && turns > 0.75 * lines.length;
}

/** The gaps at which a sentence could end, those among them where a space was lost. */
function* gapsOf(text: string): Generator<Gap> {
  let lineStart = text.length - text.trimStart().length;
  const opener = (at: number): string => /^\S*/.exec(text.slice(at, at + WORD_EDGE))![0];
  const places = Array.from(text.matchAll(NOTABLE_SPACE), ({ index, 0: { length } }) => [
    index,
    index + length,
  ])
    .concat(gluedPlaces(text).map((at) => [at, at]))
    .filter(([start, end]) => start > lineStart && end < text.length)
    .sort(([a], [b]) => a - b);
  for (const [i, [start, end]] of places.entries()) {
    const lineEnds = text.slice(start, end).match(LINE_END)?.length ?? 0;
    const before = text
      .slice(Math.max(start - WORD_EDGE, places[i - 1]?.[1] ?? 0), start)
      .split(/\s/)
      .at(-1)!;
    const after = opener(end).slice(0, (places[i + 1]?.[0] ?? Infinity) - end);
    yield { start, end, before, after, lineEnds, column: start - lineStart };
    if (lineEnds > 0) lineStart = end;
  }
}

/** Whether the punctuation ends a sentence. In text without capitals, lower case says nothing. */
function endsSentence({ before, after }: Gap, cased: boolean): boolean {
  const ending = STOP.exec(before)?.groups;
  if (!ending || /^(?:[.,;:!?)\]”’]|''$|-+$|[–—])/.test(after)) return false;
  const { stop, closers, bare } = ending;
  const stem = ending.stem.replace(/^.*[^\p{L}\p{M}\d.°'’&]|^['’]/u, "");
  const next = after.replace(OPENING_MARKS, "");
  const opensItem = LETTERED_ITEM.test(after);
  if (cased && startsInLowerCase(next) && !opensItem) return false;
  if (bare && !citesSource(ending, next)) return false;
  if (stop.endsWith("..") || stop === "…") return !/^[[(]/.test(before) && (closers !== "" || opens(next));
  if (stop !== "." || /["'’”»]/.test(closers)) return true;

  const word = stem.toLowerCase();
  if (TITLES.has(word) && stem !== "V") return false;
  if ((BEFORE_NUMBERS.has(word) || CONSONANTS.test(stem)) && (bare || opensItem || NUMBER.test(next)))
    return false;
  if (ABBREVIATIONS.has(word) || INITIALS.test(stem)) return opens(next) || /^["“‘']\p{Lu}/u.test(after);
  return true;
}

/** Whether digits after a stop are a citation, and not the rest of a number such as "2.5" or "B.12". */
function citesSource({ stem, stop, closers }: Record<string, string>, next: string): boolean {
  if (!/^\p{Lu}/u.test(next)) return false;
  if (closers || stop !== "." || /\p{L}{2}$|[%)\]]$/u.test(stem)) return true;
  return /(?:^|[^\d.,\p{Sc}])(?:19|20)\d\d$|\p{L}{2}-?\d+$/u.test(stem) && opens(next);
}

/** Tells a headline or a list's item from a line that ended because the next word did not fit. */
function endsLineOnPurpose(gap: Gap, width: number, isFirstLine: boolean): boolean {
  if (runsOn(gap) || startsInLowerCase(gap.after)) return false;
  const withNextWord = gap.column + 1 + gap.after.length;
  if (isFirstLine) return withNextWord <= width || /^(?:The|An?)$/.test(gap.after);
  // The margin allows for wrappers that even out their lines, and for proportional type.
  return withNextWord < 0.9 * width;
}

/** The usual length of the lines that plainly run on into the next, or else of the longest line. */
function wrapWidth(text: string): number {
  const wrapped: number[] = [];
  let [lines, longest] = [0, USUAL_WIDTH];
  for (const gap of gapsOf(text)) {
    longest = Math.max(longest, gap.column);
    if (gap.lineEnds !== 1) continue;
    lines++;
    if (runsOn(gap)) wrapped.push(gap.column);
  }
  return wrapped.length > lines / 8 ? wrapped.sort((a, b) => a - b)[wrapped.length >> 1] : longest;
}

function runsOn({ before, after }: Gap): boolean {
  if (DANGLING.test(before) || (OFTEN_DANGLING.test(before) && !opens(after))) return true;
  return startsInLowerCase(after) && !STOP.test(before);
}

/** True of "the", but not of "iPhone". */
function startsInLowerCase(word: string): boolean {
  return /^\p{Ll}(?!\p{Lu})/u.test(word);
}

/** True of "The" and "It's", but not of the initial "A.". */
function opens(word: string): boolean {
  return OPENERS.has(/^\p{L}+(?=$|[,'’])/u.exec(word)?.[0] ?? "");
}
