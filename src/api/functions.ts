/** The public functions, each with the arguments that it expects. A function checks its own options. */
import { z } from "zod";
import * as outside from "../attribution/outside-scores.js";
import * as scoring from "../attribution/scores.js";
import * as sPlus from "../attribution/two-stage.js";
import * as byWord from "../attribution/word-scores.js";
import * as stages from "../bench/stages.js";
import * as twoStages from "../bench/two-stage.js";
import * as support from "../check/review/review.js";
import * as tables from "../export/export-table.js";
import * as input from "../input/documents.js";
import * as texts from "../input/texts.js";
import { callback, isIterable } from "../options/values.js";
import * as report from "../page/html/report.js";
import { FORMAT } from "../record/record.js";
import * as figures from "../render/figures/record.js";
import * as worker from "../run/queue/worker.js";
import * as runs from "../run/run.js";
import * as scopes from "../runtime/scope.js";
import * as server from "../server/serve.js";
import * as store from "../store/records.js";
import * as compare from "../studies/compare.js";
import * as bigrams from "../studies/corpus/bigrams.js";
import * as overlap from "../studies/corpus/overlap.js";
import * as tracing from "../studies/corpus/trace.js";
import * as stats from "../studies/stats.js";
import * as words from "../text/words.js";
import * as doctor from "./doctor.js";
import { entry } from "./entry.js";
import * as archives from "./export-model.js";
import * as provision from "./setup.js";

/** Only an array's items can be checked, since any other iterable has been used up. */
function many(item: z.ZodType): z.ZodType {
  return z
    .custom(isIterable, "expected an array or another iterable")
    .transform((value): unknown[] => (Array.isArray(value) ? (value as unknown[]) : []))
    .pipe(z.array(item));
}

const path = z.string();
const paths = z.union([path, z.array(path)], "expected a path, or an array of paths");
const scope = z.instanceof(scopes.Scope, { error: "expected what open() gives" });
const documents = many(z.unknown());
/** Its outline alone, since checking every score would take longer than most calls do. */
const record = z.object({
  format: z.literal(FORMAT),
  source: z.object({}),
  summary: z.object({}),
  decisions: z.array(z.object({})),
});
const records = many(record);
const set = z.object({ settings: z.object({}), records: callback });
const corpora = z.array(z.object({ name: z.string(), texts: many(z.unknown()) }));
const method = z.object({ name: z.string(), attribute: callback });
const range = z.tuple([z.number(), z.number()]);
const spans = z.array(z.object({ start: z.number(), end: z.number() }));
const scores = many(z.number().nullable());

export const open = entry(scopes.open, {});
export const diagnose = entry(doctor.diagnose, {});
export const setup = entry(provision.setup, {});
export const exportModel = entry(archives.exportModel, { model: path, out: path });
export const benchStages = entry(stages.benchStages, { scope, documents });
export const benchTwoStage = entry(twoStages.benchTwoStage, { scope, documents });
export const serve = entry(server.serve, { scope });

export const twoStage = entry(sPlus.twoStage, { method });
export const readScores = entry(outside.readScores, { path });
export const averageToSentences = entry(scoring.averageToSentences, {
  sentences: z.array(z.object({ tokens: range })),
  tokens: scores,
});
export const spanScores = entry(scoring.spanScores, {
  decisions: z.array(z.object({})),
  method: z.string(),
});
export const sumToWords = entry(words.sumToWords, { words: z.array(z.object({ tokens: range })), scores });
export const wordScores = entry(byWord.wordScores, { record, method: z.string() });
export const wordsOf = entry(words.wordsOf, { text: z.string(), tokens: spans });

export const readDocuments = entry(input.readDocuments, { paths });
export const readTexts = entry(texts.readTexts, { path });
export const run = entry(runs.run, { data: paths });
export const work = entry(worker.work, {});

export const openRecords = entry(store.openRecords, { paths });
export const gatherStats = entry(stats.gatherStats, { records });
export const findOverlap = entry(overlap.findOverlap, { summaries: many(z.unknown()), corpora });
export const countBigrams = entry(bigrams.countBigrams, { records, corpora });
export const trace = entry(tracing.trace, { records, corpora });
export const review = entry(support.review, { record });
export const compareRuns = entry(compare.compareRuns, { first: records, second: records });
export const compareSeries = entry(compare.compareSeries, {
  runs: z.array(z.object({ label: z.string(), records })),
});
export const exportDecisions = entry(tables.exportDecisions, { set, path });
export const exportTable = entry(tables.exportTable, { sets: z.array(set), path });
export const drawFigure = entry(figures.drawFigure, { record });
export const writeReport = entry(report.writeReport, { input: z.union([paths, records]) });
