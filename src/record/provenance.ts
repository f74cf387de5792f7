import { z } from "zod";

/** One process that analysed documents: a start of a run or of a shard, or a queue's worker. */
export const provenanceSchema = z.object({
  /** When it took its first document, in UTC. */
  started: z.string(),
  /** The device, such as `cpu` or `cuda:0,cuda:1`. `processor` is the model of that CPU or GPU. */
  device: z.string(),
  processor: z.string(),
  dtype: z.string(),
  threads: z.number(),
  versions: z.object({ sumscope: z.string(), libtorch: z.string(), node: z.string() }),
});

/** Provenance names no host and no user, since run folders get published. */
export type Provenance = z.infer<typeof provenanceSchema>;
