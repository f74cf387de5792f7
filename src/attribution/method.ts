import type { ScoreKind, Settings, Source } from "../record/record.js";

/** What a method is asked to explain, and the questions that it may put to the model. */
export interface Subject {
  /** The document's id. */
  readonly id: string;
  readonly source: Source;
  /** The summary's token ids. */
  readonly summary: readonly number[];
  /** Which of them to explain, ascending. Every answer below has one entry for each. */
  readonly decisions: readonly number[];
  /** The id that stands in for a masked token. */
  readonly filler: number;
  readonly settings: Settings;

  /**
   * The quantity to explain when the summarizer reads these ids: the token's log-probability, less the foil's
   * where the decision has one. One pass answers for all the decisions, and calls made together share batches.
   */
  objective(ids: readonly number[]): Promise<number[]>;
  /** What the objective loses when the token at each of these positions is masked. Quicker than a call for each. */
  occlude(positions: readonly number[]): Promise<number[][]>;
  /** log P_sent of each sentence. */
  probeSentences(): Promise<number[][]>;
  /** The last layer's attention to each token of the source. The rest of it goes to the frame around them. */
  sourceAttention(): Promise<number[][]>;
  /** The objective's gradient times (input − baseline), integrated along the straight path between them. */
  integrate(path: GradientPath): Promise<PathIntegral[]>;
  /**
   * The objective's gradient by the fraction of each token's values that a decision's own position reads, integrated
   * from 0 to 1. One backward pass serves all the decisions. Null for a token that lies beyond the model's window.
   */
  integrateDirectly(rule: Pick<GradientPath, "nodes" | "weights">): Promise<(number | null)[][]>;
  /** The same question about another source, for some of the decisions. */
  about(source: Source, decisions: readonly number[]): Subject;
}

export interface GradientPath {
  /** In a model without an encoder, both mean the embeddings. */
  layer: "encoder" | "embedding";
  /** Where the path starts: at a wholly masked source, or at the zero vector. */
  baseline: "masked" | "zero";
  /** Points from 0 (the baseline) to 1 (the input), and the weight of each. */
  nodes: readonly number[];
  weights: readonly number[];
}

export interface PathIntegral {
  /** For each token of the source. */
  tokens: number[];
  /** Of those, and of the scores of all that the model reads around the source. */
  sum: number;
  /** The objective at the input, less that at a masked baseline. */
  difference: number;
}

/** One decision's explanation. */
export interface Attribution {
  /** A signed score for each source token; null where the method did not look. */
  tokens: readonly (number | null)[];
  /** Scores that rank the sentences. Default: the mean of each one's tokens. */
  sentences?: readonly number[];
  /** How far the scores' sum is from the change that they should account for, both in nats. */
  completeness?: { error: number; difference: number };
}

/** An attribution method, built-in or your own. */
export interface Method {
  name: string;
  /** What its scores are, which says how tokens' scores become words'. Default `additive`. */
  scores?: ScoreKind;
  /** @internal True if it ignores the model. The page then opens on another method, and draws this one's curves in grey. */
  baseline?: boolean;
  /** Stored in the settings, so that a run does not resume with another version of your method. */
  revision?: string;
  /** False if the scores would ignore a foil although they depend on the model. */
  contrastive?: boolean;
  /** @internal What a built-in method reads of the settings. Its stored scores outlive a change of any other. */
  reads?: readonly (keyof Settings)[];
  /** @internal True if an earlier version made its stored scores, which are then kept and never added to. */
  copied?: boolean;
  /** One result for each of the subject's decisions. A bare array is taken as its `tokens`. */
  attribute(subject: Subject): Attributions | Promise<Attributions>;
}

/** An array, or a typed one such as a `Float32Array`. */
export type ScoreArray = ArrayLike<number | null>;

/** Either kind of score is enough. With the sentences' alone, each token has that of its sentence. */
export type DecisionScores = Pick<Attribution, "completeness"> &
  (
    | { tokens: ScoreArray; sentences?: ArrayLike<number> }
    | { tokens?: undefined; sentences: ArrayLike<number> }
  );

export type Attributions = readonly (DecisionScores | ScoreArray)[];
