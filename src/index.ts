/** The public API. */
export { open, type CiteOptions, type ExplainAllOptions, type Scope } from "./analysis/scope.js";
export type { CitedSummary } from "./analysis/steps/cite.js";
export type {
  AnalysisOptions,
  ExplainOptions,
  ModelOptions,
  Observers,
  OpenOptions,
  Progress,
  Warning,
} from "./analysis/options.js";
export type { WorkEstimate } from "./analysis/estimate.js";
export type { Document } from "./document.js";
export type { Input } from "./analysis/intake.js";
export type { Device } from "./engine/engine.js";
export type {
  CitedSentence,
  Cost,
  Costs,
  Curves,
  Decision,
  Dtype,
  Mode,
  Sentence,
  Settings,
  Source,
  SummaryRecord,
  Token,
} from "./record.js";
export { SumscopeError, type ErrorCode } from "./errors.js";

// The machine and its models
export { diagnose, type Diagnosis } from "./provision/doctor.js";
export { setup, type SetupOptions } from "./provision/setup.js";
export { exportModel } from "./provision/export-model.js";
export { benchStages, type StagesResult } from "./bench/stages.js";
export { benchTwoStage, type TwoStageOptions, type TwoStageResult } from "./bench/two-stage.js";

// Methods of your own, and scores by word, sentence and span
export type {
  Attribution,
  Attributions,
  GradientPath,
  Method,
  PathIntegral,
  Subject,
} from "./attribution/method.js";
export { twoStage } from "./attribution/two-stage.js";
export { readScores } from "./attribution/outside-scores.js";
export { averageToSentences, spanScores } from "./attribution/scores.js";
export { sumToWords, wordsOf, type Word } from "./text/words.js";

// Data sets, runs and the queue
export { readDocuments, type InputOptions, type NamedInput } from "./input/documents.js";
export { readTexts, type TextOptions } from "./input/texts.js";
export { run, type RunCounts, type RunOptions } from "./run/run.js";
export type { Failure, Shard } from "./store/folder.js";
export { work, type WorkerOptions } from "./run/queue/worker.js";

// Stored records
export { openRecords, type RecordSet, type RunStatus } from "./store/records.js";
export { gatherStats, type Stats, type StatsOptions } from "./studies/stats.js";
export type { EvaluationTables } from "./evaluation/tables.js";
export { findOverlap, type Overlap } from "./studies/overlap.js";
export { countBigrams, type BigramOptions, type Bigrams } from "./studies/bigrams.js";
export type { Corpus, StudyOptions } from "./studies/texts.js";
export { review, type ReviewedSpan } from "./support/review.js";
export type { SpanKind } from "./support/candidates.js";
export type { Presence } from "./support/lookup.js";
export { compareRuns, type Paired, type RunComparison } from "./studies/compare.js";
export { exportDecisions, type ExportOptions, type ExportSet, exportTable } from "./report/export/write.js";
export { drawFigure, type FigureOptions } from "./report/figures/record.js";
export { writeReport, type ReportOptions, type ReportResult } from "./report/html/report.js";
export type { ReportInput } from "./report/html/sources.js";
