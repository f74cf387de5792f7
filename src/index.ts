/** The public API. */
export * from "./api/functions.js";
export type { CiteOptions, ExplainAllOptions, Scope, WhatIfOptions } from "./runtime/scope.js";
export type { ChangedWord, WhatIf } from "./analysis/what-if.js";
export type { CitedSummary } from "./check/check.js";
export type { GateFailure } from "./check/gate.js";
export type {
  AnalysisOptions,
  ExplainOptions,
  ModelOptions,
  Observers,
  OpenOptions,
  Progress,
  Warning,
} from "./analysis/options.js";
export type { WorkEstimate } from "./runtime/dry-run/estimate.js";
export type { Document, DocumentToCite } from "./record/document.js";
export type { GivenSource } from "./record/sources.js";
export type { Input } from "./analysis/prepare.js";
export type { Device } from "./engine/engine.js";
export type {
  CitedSentence,
  Unchecked,
  Verdict,
  Cost,
  Costs,
  Curves,
  Decision,
  Dtype,
  Mode,
  ScoreKind,
  Sentence,
  Settings,
  Source,
  SummaryRecord,
  Token,
} from "./record/record.js";
export { SumscopeError, type ErrorCode } from "./base/errors.js";

// The machine and its models
export type { Diagnosis } from "./api/doctor.js";
export type { SetupOptions } from "./api/setup.js";
export type { StagesResult } from "./bench/stages.js";
export type { TwoStageOptions, TwoStageResult } from "./bench/two-stage.js";

// Methods of your own, and scores by word, sentence and span
export type {
  Attribution,
  Attributions,
  GradientPath,
  Method,
  PathIntegral,
  Subject,
} from "./attribution/method.js";
export type { ScoredWord, WordScores } from "./attribution/word-scores.js";
export type { Word } from "./text/words.js";

// Data sets, runs and the queue
export type { InputOptions, NamedInput } from "./input/documents.js";
export type { TextOptions } from "./input/texts.js";
export type { RunCounts, RunOptions } from "./run/run.js";
export type { Failure, Shard } from "./store/folder.js";
export type { WorkerOptions } from "./run/queue/worker.js";

// The live page and the HTTP API
export type { ServeOptions } from "./server/options.js";
export type { Service } from "./server/serve.js";

// Stored records
export type { RecordSet, RunStatus } from "./store/records.js";
export type { Stats, StatsOptions } from "./studies/stats.js";
export type { EvaluationTables } from "./evaluation/tables.js";
export type { Overlap } from "./studies/corpus/overlap.js";
export type { BigramOptions, Bigrams } from "./studies/corpus/bigrams.js";
export type { Trace, TracedDecision, TracePlace } from "./studies/corpus/trace.js";
export type { Corpus, StudyOptions } from "./studies/corpus/texts.js";
export type { ReviewedSpan } from "./check/review/review.js";
export type { SpanKind } from "./check/candidates.js";
export type { Presence } from "./check/source-index.js";
export type { ModeChange, Paired, RunComparison, RunSeries, Share } from "./studies/compare.js";
export type { ExportOptions, ExportSet } from "./export/write.js";
export type { FigureOptions } from "./render/figures/record.js";
export type { ReportOptions, ReportResult } from "./page/html/report.js";
export type { ReportInput } from "./page/html/sources.js";
