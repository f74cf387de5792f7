/** The table of words, which has a row for each method and each pair of a summary word and a source word. */
import { tellingToken } from "../ablation/regions.js";
import { ranking } from "../attribution/scores.js";
import { scoredMethods, wordScores } from "../attribution/word-scores.js";
import type { Mode, ScoreKind } from "../record/record.js";
import { rounded } from "../record/rounding.js";
import { sentencesOf } from "../text/words.js";
import {
  columnMaker,
  columnsOfPart,
  type ExportTable,
  inSource,
  offsetColumns,
  type ExportedSpan,
  exportedSpansOf,
} from "./table.js";

/** A word of the summary, as one method scored it. */
interface SummaryWord extends ExportedSpan {
  id: string;
  index: number;
  mode: Mode;
  inSource?: boolean;
  logProbability: number;
  tokens: number;
  scoredTokens: number;
  method: string;
  kind: ScoreKind;
}

export interface WordRow {
  word: SummaryWord;
  sourceWord: ExportedSpan & { index: number; sentence: number };
  score: number;
}

/** Trims the whitespace around a span's text, unless the text is only whitespace. */
const trimmed = (span: ExportedSpan): ExportedSpan => ({
  ...span,
  text: span.text.trim() || span.text,
});

export const wordTable: ExportTable<WordRow> = {
  noun: "score",
  *rows(record, { top }) {
    const { id, source, summary, decisions } = record;
    for (const method of scoredMethods(record)) {
      const { kind, sourceWords, summaryWords } = wordScores(record, method);
      const sentences = sentencesOf(sourceWords, source.sentences);
      const columns = exportedSpansOf(source.text, sourceWords).map((span, index) => ({
        ...trimmed(span),
        index,
        sentence: sentences[index],
      }));
      const [spans, found] = [exportedSpansOf(summary.text, summaryWords), inSource(record, summaryWords)];

      for (const [index, { tokens, logProbability, scoredTokens, scores = [] }] of summaryWords.entries()) {
        const wordDecisions = decisions.slice(...tokens);
        const word = {
          ...trimmed(spans[index]),
          id,
          index,
          mode: tellingToken(wordDecisions).mode,
          inSource: found[index],
          logProbability: rounded(logProbability),
          tokens: wordDecisions.length,
          scoredTokens,
          method,
          kind,
        };
        for (const i of top === undefined ? scores.keys() : ranking(scores).slice(0, top)) {
          const score = scores[i];
          if (score !== null) yield { word, sourceWord: columns[i], score: rounded(score) };
        }
      }
    }
  },
  columns() {
    const column = columnMaker<WordRow>();
    return [
      column("id", "STRING", ({ word }) => word.id),
      column("word_index", "INT32", ({ word }) => word.index),
      column("word", "STRING", ({ word }) => word.text),
      column("source_word_index", "INT32", ({ sourceWord }) => sourceWord.index),
      column("source_word", "STRING", ({ sourceWord }) => sourceWord.text),
      column("sentence", "INT32", ({ sourceWord }) => sourceWord.sentence),
      column("method", "STRING", ({ word }) => word.method),
      column("score_kind", "STRING", ({ word }) => word.kind),
      column("score", "DOUBLE", ({ score }) => score),
      column("tokens", "INT32", ({ word }) => word.tokens),
      column("scored_tokens", "INT32", ({ word }) => word.scoredTokens),
      column("log_probability", "DOUBLE", ({ word }) => word.logProbability),
      column("mode", "STRING", ({ word }) => word.mode),
      column("in_source", "BOOLEAN", ({ word }) => word.inSource),
      ...columnsOfPart(({ word }: WordRow): ExportedSpan => word, offsetColumns()),
      ...columnsOfPart(({ sourceWord }: WordRow): ExportedSpan => sourceWord, offsetColumns("source_")),
    ];
  },
};
