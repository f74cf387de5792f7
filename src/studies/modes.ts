/** The map's figures for a data set, gathered from a stream of records in constant memory. */
import { Bootstrap, drawsOf, type Estimate, estimateOf } from "../evaluation/bootstrap.js";
import { type Decision, type Mode, MODES, type SummaryRecord } from "../record/record.js";
import { type Tag, tagsOf } from "../text/tags.js";
import { BestCases, type BiasCase } from "./cases.js";

export interface Rate {
  count: number;
  of: number;
  /** Null where `of` is 0. */
  share: number | null;
}

/** A row of the paper's Table 2. */
export interface Region extends Rate {
  /** Of the share: 95%, from resampling documents. Null for a single document. */
  interval: Estimate["interval"];
  /** Every part of speech in the region, the commonest first. */
  tags: { tag: Tag; count: number; share: number }[];
}

export type Quartiles = [number, number, number];

export interface ModeStatistics {
  documents: number;
  decisions: number;
  /** Documents that the model did not read to the end. */
  truncated: number;
  regions: Record<Mode | "ALL", Region>;
  /** Decisions without sentence probing. `quartiles`, `hard` and `fusion` leave them out. */
  unprobed: number;
  /** Of max P_sent, to four decimals. Null where there is no such decision. */
  quartiles: { all: Quartiles | null; ctx: Quartiles | null };
  /** CTX-Hd decisions. Null if no decision was probed. */
  hard: { ofCtx: Rate; ofAll: Rate } | null;
  /** Fused decisions. Null without the pair search. */
  fusion: { ofHard: Rate; ofAll: Rate } | null;
  /** How often S∅ and S∅X have the same top token. Null without another summarizer. */
  agreement: Rate | null;
  /** For each method that integrates gradients: the decisions whose residual is still large. */
  unconverged: Record<string, Rate>;
  cases: { PT: BiasCase[]; FT: BiasCase[] };
}

export class ModeTally {
  readonly #counts = { documents: 0, decisions: 0, truncated: 0, hard: 0, fused: 0, compared: 0, agreed: 0 };
  readonly #tags = new Map([...MODES, "ALL" as const].map((region) => [region, new Map<Tag, number>()]));
  readonly #bestSentence = { all: new Histogram(), ctx: new Histogram() };
  readonly #cases = { PT: new BestCases(), FT: new BestCases() };
  readonly #shares = new Bootstrap();
  readonly #unconverged = new Map<string, Rate>();
  #searchedPairs = false;

  /** A caller that needs the tags too can hand them in. */
  add(record: SummaryRecord, tags: readonly Tag[] = tagsOf(record)): void {
    this.#counts.documents++;
    this.#counts.truncated += Number(record.source.truncated);
    this.#searchedPairs ||= record.settings.fusion;
    const { settings, id, summary, decisions } = record;
    const sizes = MODES.map((mode) => decisions.filter((decision) => decision.mode === mode).length);
    this.#shares.add(
      decisions.length,
      [...sizes, decisions.length],
      drawsOf(settings.seed, id, summary.text),
    );
    decisions.forEach((decision, index) => {
      this.#count(decision, tags[index]);
      if (decision.mode === "PT" || decision.mode === "FT") this.#cases[decision.mode].add(record, index);
    });
  }

  #count({ mode, hard, sentences, pair, top, residual = {}, unconverged = [] }: Decision, tag: Tag): void {
    for (const region of [mode, "ALL"] as const) {
      const tags = this.#tags.get(region)!;
      tags.set(tag, (tags.get(tag) ?? 0) + 1);
    }
    this.#counts.decisions++;
    if (sentences) {
      const best = Math.max(0, ...sentences);
      this.#bestSentence.all.add(best);
      if (mode === "CTX") this.#bestSentence.ctx.add(best);
    }
    if (hard) this.#counts.hard++;
    if (pair?.fused) this.#counts.fused++;
    if (top.other) this.#counts.compared++;
    if (top.other && top.other[0].id === top.empty[0].id) this.#counts.agreed++;
    for (const method of Object.keys(residual)) {
      const { count, of } = this.#unconverged.get(method) ?? rate(0, 0);
      this.#unconverged.set(method, rate(count + Number(unconverged.includes(method)), of + 1));
    }
  }

  result(): ModeStatistics {
    const { documents, decisions, truncated, hard, fused, compared, agreed } = this.#counts;
    const { all, ctx } = this.#bestSentence;
    const regions = Array.from(this.#tags, ([name, tags], i) => [
      name,
      {
        ...regionOf(tags, decisions),
        interval: decisions > 0 ? estimateOf(this.#shares.mean(i)).interval : null,
      },
    ]);
    return {
      documents,
      decisions,
      truncated,
      regions: Object.fromEntries(regions) as ModeStatistics["regions"],
      unprobed: decisions - all.size,
      quartiles: { all: all.quartiles(), ctx: ctx.quartiles() },
      hard:
        decisions > 0 && all.size === 0 ? null : { ofCtx: rate(hard, ctx.size), ofAll: rate(hard, all.size) },
      fusion: this.#searchedPairs ? { ofHard: rate(fused, hard), ofAll: rate(fused, all.size) } : null,
      agreement: compared > 0 ? rate(agreed, compared) : null,
      unconverged: Object.fromEntries(this.#unconverged),
      cases: { PT: this.#cases.PT.result(), FT: this.#cases.FT.result() },
    };
  }
}

export function rate(count: number, of: number): Rate {
  return { count, of, share: of > 0 ? count / of : null };
}

function regionOf(counts: Map<Tag, number>, decisions: number): Omit<Region, "interval"> {
  const size = [...counts.values()].reduce((sum, count) => sum + count, 0);
  const tags = Array.from(counts, ([tag, count]) => ({ tag, count, share: count / size }));
  return {
    ...rate(size, decisions),
    tags: tags.sort((a, b) => b.count - a.count || (a.tag < b.tag ? -1 : 1)),
  };
}

const STEPS = 10_000;

/** Of probabilities. */
class Histogram {
  size = 0;
  readonly #bins = new Uint32Array(STEPS + 1);

  add(probability: number): void {
    this.size++;
    this.#bins[Math.round(probability * STEPS)]++;
  }

  /** Interpolated between neighbours, as NumPy and R do by default. */
  quartiles(): Quartiles | null {
    if (this.size === 0) return null;
    return [0.25, 0.5, 0.75].map((quantile) => {
      const rank = quantile * (this.size - 1);
      const [below, above] = [this.#binAt(Math.floor(rank)), this.#binAt(Math.ceil(rank))];
      return Math.round(below + (rank % 1) * (above - below)) / STEPS;
    }) as Quartiles;
  }

  #binAt(rank: number): number {
    let seen = 0;
    return this.#bins.findIndex((count) => (seen += count) > rank);
  }
}
