/** What the coordinator and the workers agree on. A job's data is a document, and its value a `Result`. */
import { z } from "zod";
import { storedOptionsSchema, settingsSchema } from "../../options/settings.js";
import { FORMAT } from "../../record/record.js";
import { checker } from "../../store/folder.js";

/** The braces put all keys into one slot of a cluster, where a script may use no more. */
export const PREFIX = "{sumscope}";

/** The key that holds the offer of the run whose turn it is. */
export const OFFER = `${PREFIX}:offer`;

const offerSchema = z.object({
  format: z.literal(FORMAT),
  queue: z.string(),
  settings: settingsSchema,
  options: storedOptionsSchema.optional(),
});

/** Tells workers which queue to serve, and what to load before they take any document from it. */
export type Offer = z.infer<typeof offerSchema>;
export const offerOf = checker(offerSchema, "a run's offer");

/** How often a document may fail, or its worker die, before it is set aside. */
export const ATTEMPTS = 3;
