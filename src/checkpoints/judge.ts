/** The judge: a classifier that says whether a premise entails a claim, contradicts it, or does neither. */
import type { Network } from "../engine/addon.js";
import { SumscopeError } from "../base/errors.js";
import type { Classifier } from "../families/family.js";
import type { Setup } from "../setup/cache.js";
import { type Checkpoint, type StoredTokenizer, readOutline } from "./checkpoint.js";

export interface Judge extends Network, Classifier, Pick<Checkpoint, "identity" | "tokenizer"> {
  /** The places of these two among its labels. */
  entailment: number;
  contradiction: number;
}

export async function readJudge(
  name: string,
  fallback: StoredTokenizer | undefined,
  setup: Setup,
): Promise<Judge> {
  const outline = await readOutline(name, fallback, setup);
  const classifier = outline.classifier?.();
  const [entailment, contradiction] = [/^entail/i, /^contradict/i].map(
    (meaning) => classifier?.labels.findIndex((label) => meaning.test(label)) ?? -1,
  );
  if (!classifier || entailment < 0 || contradiction < 0) {
    const cause = classifier
      ? `its config.json does not have both "entailment" and "contradiction" in id2label`
      : "sumscope has no classifier for its family";
    throw new SumscopeError(
      "INVALID_MODEL",
      `${name} cannot be the judge: ${cause}. Leave out --judge for the default.`,
    );
  }
  const { architecture, weights, identity, tokenizer } = await outline.withWeights(classifier.tensors);
  return { ...classifier, architecture, weights, identity, tokenizer, entailment, contradiction };
}
