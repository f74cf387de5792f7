/** All that `cite` asks of the models about one claim. The answers are plain data, so the scorer is fitted without them. */
import { predict } from "../../ablation/configurations.js";
import type { Judge } from "../../checkpoints/judge.js";
import type { Prompt } from "../../checkpoints/prompt.js";
import type { Meter } from "../../engine/meter.js";
import type { Model } from "../../engine/model.js";
import { type Frame, Scorer } from "../../engine/scorer.js";
import { originOf, type Prose, sliced } from "../../text/claims.js";
import { clean } from "../../text/source.js";
import type { Span } from "../../text/span.js";
import type { Tokenizer } from "../../text/tokenizer.js";
import { evidenceFor } from "./evidence.js";
import type { Passages } from "../passages.js";
import { termsOf } from "../terms.js";

export interface Readers {
  summarizer: { model: Model; tokenizer: Tokenizer; prompt: Prompt; frame: Frame };
  judge: Judge & { model: Model };
  meter: Meter;
}

/** Log-probabilities, for a claim given some passages. */
export interface Judgement {
  passages: number[];
  entailment: number;
  contradiction: number;
}

/** A token of the claim, with the summarizer's log-probabilities. */
export interface TokenReading extends Span {
  withEvidence: number;
  withoutSource: number;
  /** How far its first choice is above this token. */
  gap: number;
  /** The choices that it puts above this token. */
  preferred: string[];
}

export interface Reading extends Span {
  text: string;
  /** The second is there only if the first left a doubt. */
  judgements: Judgement[];
  tokens: TokenReading[];
  /**
   * The passages that could be the first citation, with the log-probabilities of the claim's tokens given each alone.
   * A passage without a rival is not read, and has none.
   */
  rivals: { passage: number; logProbabilities: number[] }[];
}

/** The judge was trained on single sentences. A claim above this is read in pieces. */
const MOST_TOKENS = 128;
const SURE = Math.log(0.9);
const TOP_TOKENS = 3;
const RIVALS = { most: 4, share: 0.4 };

/** A claim in as few pieces as the models can read. */
export async function piecesOf(claim: Prose, readers: Readers): Promise<Prose[]> {
  const both = [readers.summarizer, readers.judge];
  const room = Math.min(MOST_TOKENS, ...both.map(({ model }) => model.shape.positions / 3));
  const { text } = claim;
  const ids = await Promise.all(both.map(({ tokenizer }) => tokenizer.encode(text)));
  if (ids.some(({ length }) => length === 0)) return [];
  if (ids.every(({ length }) => length <= room) || text.length <= 2) return [claim];

  const middle = text.length >> 1;
  const blank = text.lastIndexOf(" ", middle);
  const [end, start] = blank > middle / 2 ? [blank, blank + 1] : [middle, middle];
  const halves = [sliced(claim, 0, end), sliced(claim, start)];
  return (await Promise.all(halves.map((half) => piecesOf(half, readers)))).flat();
}

export async function readClaim(
  claim: Prose,
  passages: Passages,
  readers: Readers,
  cited = true,
): Promise<Reading> {
  const { text } = claim;
  const matches = passages.search(termsOf(text));
  const { close, wide } = evidenceFor(text, matches, passages);
  const rivals = matches.slice(0, RIVALS.most).filter(({ bm25 }) => bm25 >= RIVALS.share * matches[0].bm25);
  const textOf = (chosen: number[]): string =>
    clean(
      chosen
        .toSorted((a, b) => a - b)
        .map((passage) => passages.textOf(passage))
        .join(" "),
    );

  async function judgements(): Promise<Judgement[]> {
    const first = { passages: close, ...(await judge(textOf(close), text, readers)) };
    if (first.entailment >= SURE || textOf(wide) === textOf(close)) return [first];
    return [first, { passages: wide, ...(await judge(textOf(wide), text, readers)) }];
  }
  const summarizer = await ClaimScorer.of(text, readers);
  const [judged, tokens, likelihoods] = await Promise.all([
    judgements(),
    summarizer.readTokens(textOf(close)),
    Promise.all(
      (cited && rivals.length > 1 ? rivals : []).map(({ passage }) =>
        summarizer.logProbabilities(textOf([passage])),
      ),
    ),
  ]);
  return {
    ...originOf(claim),
    text,
    judgements: judged,
    tokens,
    rivals: rivals.map(({ passage }, i) => ({ passage, logProbabilities: likelihoods[i] ?? [] })),
  };
}

async function judge(
  premise: string,
  claim: string,
  { judge, meter }: Readers,
): Promise<Omit<Judgement, "passages">> {
  const [first, second] = await Promise.all([premise, claim].map((text) => judge.tokenizer.encode(text)));
  const room = judge.shape.positions - judge.rowOf([], second).source.length;
  const pair = judge.rowOf(first.slice(0, room), second);
  const last = pair.prefix.length - 1;
  const row = {
    ...pair,
    positions: Int32Array.of(last, last),
    tokens: Int32Array.of(judge.entailment, judge.contradiction),
  };
  const [{ output, cost }] = await judge.model.score(
    [row],
    { temperature: 1, vocabulary: judge.labels.length },
    meter,
  );
  meter.charge(cost);
  return { entailment: output[0], contradiction: output[1] };
}

/** The summarizer, with the claim as its whole summary. */
class ClaimScorer {
  private constructor(
    private readonly spans: Span[],
    private readonly scorer: Scorer,
    private readonly readers: Readers,
  ) {}

  static async of(claim: string, readers: Readers): Promise<ClaimScorer> {
    const { model, prompt, frame } = readers.summarizer;
    const tokens = await prompt.tokenizeSummary(claim);
    const { vocabulary } = model.shape;
    const known = tokens.filter(({ id }) => id < vocabulary);
    const scorer = new Scorer(
      model,
      frame,
      known.map(({ id }) => id),
      { temperature: 1, vocabulary },
    );
    return new ClaimScorer(known, scorer, readers);
  }

  async logProbabilities(passage: string): Promise<number[]> {
    const { scorer, readers } = this;
    return Array.from(await scorer.ask(await this.#idsOf(passage), scorer.queries(), readers.meter));
  }

  async readTokens(evidence: string): Promise<TokenReading[]> {
    const {
      scorer,
      readers: { meter, summarizer },
    } = this;
    const predictions = await Promise.all(
      [await this.#idsOf(evidence), []].map((ids) => predict(scorer, ids, meter)),
    );
    const compared = await scorer.model.compare(
      predictions,
      scorer.summary,
      scorer.tempering,
      TOP_TOKENS,
      meter,
    );
    return this.spans.map(({ start, end }, i) => {
      const [{ logProbability: withEvidence, top }, empty] = compared[i];
      const rank = top.findIndex(({ id }) => id === scorer.summary[i]);
      return {
        start,
        end,
        withEvidence,
        withoutSource: empty.logProbability,
        gap: Math.max(0, Math.log(top[0].probability) - withEvidence),
        preferred: top
          .slice(0, rank < 0 ? TOP_TOKENS : rank)
          .map(({ id }) => summarizer.tokenizer.textOf(id)),
      };
    });
  }

  async #idsOf(text: string): Promise<number[]> {
    const { model, frame, summary } = this.scorer;
    const room = model.roomForSource(summary.length) - frame.head.length - frame.tail.length;
    const { tokens } = await this.readers.summarizer.prompt.tokenize(text);
    return tokens.flatMap(({ id }) => (id < model.shape.vocabulary ? id : [])).slice(0, room);
  }
}
