/** One document's analysis, as the scheduler sees it. Its signal also fires when it has ended. */
export class Call {
  /** The arithmetic that it has asked for. */
  flop = 0;
  /** The scheduler's clock when it first asked. */
  start?: number;
  /** The most working memory that a batch with its rows used, apart from a lone source's keys and values. */
  peakBytes = 0;

  constructor(
    readonly signal: AbortSignal,
    /** Whether somebody waits for this very answer. If not, it is one of a data set, and may wait for company. */
    readonly interactive = true,
  ) {}
}
