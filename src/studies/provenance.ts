import type { Provenance } from "../record/provenance.js";
import type { Costs } from "../record/record.js";

export interface DocumentCosts {
  costs: Costs;
  /** The shard, such as `2/4`, if the run has several. */
  shard?: string;
  madeBy?: Provenance;
}

/** What one process did of one shard. The seconds are the sum of its documents' costs. */
export interface ProvenanceShare extends Provenance {
  shard?: string;
  documents: number;
  seconds: number;
}

export class ProvenanceTally {
  readonly #shares = new Map<string, ProvenanceShare>();

  add({ costs, shard, madeBy }: DocumentCosts): void {
    if (!madeBy) return;
    const key = JSON.stringify([shard, madeBy]);
    const share = this.#shares.get(key) ?? { ...(shard && { shard }), ...madeBy, documents: 0, seconds: 0 };
    this.#shares.set(key, share);
    share.documents++;
    for (const { seconds } of Object.values(costs)) share.seconds += seconds;
  }

  /** Returns the processes in the order of their first documents. */
  result(): ProvenanceShare[] {
    return [...this.#shares.values()];
  }
}
