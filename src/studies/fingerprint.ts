import { createHash } from "node:crypto";

/** Tells whether two runs have the same text. Blank space is left out, since --verbatim changes it. */
export function fingerprintOf(text: string): string {
  return createHash("sha256").update(text.normalize().replace(/\s+/g, "")).digest("base64");
}
