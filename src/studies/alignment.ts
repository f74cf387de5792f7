/** Aligns a summary with its source: which sentence stands behind each phrase. */
import { raisesToken } from "../ablation/findings.js";
import { jointProbabilities, scoresByWord } from "../attribution/by-word.js";
import { ranking, type Scores, sumOfRows } from "../attribution/scores.js";
import { strongest } from "../attribution/strength.js";
import { scoreRows, scoreKindOf } from "../attribution/word-scores.js";
import { candidatesOf } from "../check/candidates.js";
import type { Decision, ScoreKind, SummaryRecord } from "../record/record.js";
import { splitSentences } from "../text/sentences.js";
import { overlaps } from "../text/span.js";
import { tagsOf } from "../text/tags.js";
import { sentencesOf, type Word, wordsOf } from "../text/words.js";

/** Words of the summary that follow each other and have the same best sentence. */
export interface AlignedPhrase extends Word {
  sentence: number;
}

/** Nearly any sentence can give these, so alone they have no evidence worth showing. */
const FUNCTION_TAGS = new Set(["ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ", "SPACE"]);

/** By P_sent, which the record must have. `unraised` are the words that need the source, but that no one sentence makes likelier. */
export function alignByProbing(record: SummaryRecord): {
  phrases: (AlignedPhrase & { meanProbability: number })[];
  unraised: Word[];
} {
  const { summary, decisions } = record;
  const tags = tagsOf(record);
  const content = new Set(decisions.filter((_, i) => !FUNCTION_TAGS.has(tags[i])));
  const dependent = ({ tokens }: Word): Decision[] =>
    decisions.slice(...tokens).filter(({ mode }) => mode === "CTX");
  const hasContent = (word: Word): boolean => dependent(word).some((decision) => content.has(decision));

  // A sentence is no evidence for a word that it does not raise, however the word's neighbours fare.
  function scoresOf(word: Word): Scores | undefined {
    if (dependent(word).length === 0) return undefined;
    const { sentences, probability } = jointProbabilities(dependent(word));
    const scores = sentences!.map((p) => (raisesToken(p, probability.empty) ? Math.log(p) : -Infinity));
    return scores.some(Number.isFinite) ? scores : undefined;
  }
  // P_sent saturates, so a word that several sentences would give stays with the words before it.
  const all = groupIntoPhrases(
    record,
    scoresOf,
    0.1,
    (between) => between.length <= 2 && between.flatMap(dependent).length === 0,
  );
  const phrases = (all.some(hasContent) ? all.filter(hasContent) : all).map((phrase) => {
    const alone = dependent(phrase).map(({ sentences }) => sentences![phrase.sentence]);
    return { ...phrase, meanProbability: alone.reduce((sum, p) => sum + p) / alone.length };
  });
  return {
    phrases,
    unraised: wordsOf(summary.text, decisions).filter((word) => hasContent(word) && !scoresOf(word)),
  };
}

export interface MethodAlignment {
  kind: ScoreKind;
  sourceWords: (Word & { sentence: number })[];
  /** With a score for each of `sourceWords`. A phrase's sentence is that of its strongest word. */
  phrases: (AlignedPhrase & { scores: Scores; scoredTokens: number })[];
}

/** Leaves out the words of the summary that are not `wanted`. */
export function alignByMethod(
  record: SummaryRecord,
  method: string,
  wanted: (word: Word) => boolean,
): MethodAlignment {
  const { source, decisions, settings } = record;
  const kind = scoreKindOf(record, method);
  const words = wordsOf(source.text, source.tokens);
  const sentences = sentencesOf(words, source.sentences);
  const scored = ({ tokens }: Word): ReturnType<typeof scoresByWord> =>
    scoresByWord(kind, scoreRows(decisions.slice(...tokens), method), words);

  /** A word votes for the sentence of its strongest source word. */
  function voteOf(word: Word): Scores | undefined {
    if (!wanted(word)) return undefined;
    const best = strongest(kind, scored(word)?.scores ?? []);
    return best === undefined ? undefined : source.sentences.map((_, i) => Number(i === sentences[best]));
  }
  // A target is explained as a whole, whichever sentences its words would each choose.
  const slack = settings.target ? Infinity : 0;
  const phrases = groupIntoPhrases(record, voteOf, slack, (between) => between.length === 0).map((phrase) => {
    const found = scored(phrase)!;
    return { ...phrase, ...found, sentence: sentences[strongest(kind, found.scores)!] };
  });
  return { kind, sourceWords: words.map((word, i) => ({ ...word, sentence: sentences[i] })), phrases };
}

/** Tells the words that readers ask about first: names, numbers, and those that no one sentence gives, punctuation aside. */
export function notableIn(record: SummaryRecord): (word: Word) => boolean {
  const spans = candidatesOf(record).filter(({ kind }) => kind !== "word");
  const isHard = ({ start, end, tokens }: Word): boolean =>
    /[\p{L}\p{N}]/u.test(record.summary.text.slice(start, end)) &&
    record.decisions.slice(...tokens).some(({ hard }) => hard);
  return (word) => isHard(word) || spans.some((span) => overlaps(span, word));
}

/**
 * `scoresOf` gives a word a score for each sentence. A word joins the phrase before it if that phrase's sentence is
 * within `slack` of its own best, and the unscored words between may be bridged. No phrase outlasts a summary's sentence.
 */
function groupIntoPhrases(
  { summary, decisions }: SummaryRecord,
  scoresOf: (word: Word) => Scores | undefined,
  slack: number,
  bridges: (between: Word[]) => boolean,
): AlignedPhrase[] {
  const openings = splitSentences(summary.text).map(({ start }) => start);
  const phrases: AlignedPhrase[] = [];
  let [between, totals]: [Word[], Scores] = [[], []];
  for (const word of wordsOf(summary.text, decisions)) {
    const scores = scoresOf(word);
    if (!scores) {
      between.push(word);
      continue;
    }
    const [last, best] = [phrases.at(-1), ranking(scores)[0]];
    const opens = last && openings.some((opening) => last.end <= opening && opening < word.end);
    if (last && !opens && bridges(between) && scores[last.sentence]! >= scores[best]! - slack) {
      totals = sumOfRows([totals, scores]);
      Object.assign(last, {
        end: word.end,
        tokens: [last.tokens[0], word.tokens[1]],
        sentence: ranking(totals)[0],
      });
    } else {
      totals = scores;
      phrases.push({ ...word, sentence: best });
    }
    between = [];
  }
  return phrases;
}
