/** Tries a language model on one passage, to learn how LM∅ should ask it and whether it works at all. */
import type { Checkpoint } from "../checkpoints/checkpoint.js";
import { Call } from "../engine/call.js";
import { Meter } from "../engine/meter.js";
import type { Model } from "../engine/model.js";
import type { Description } from "../families/family.js";

const PASSAGE =
  "The city council has approved a plan to build a new school near the river. " +
  "Work is expected to begin next year, and the first students will arrive in September.";
const MAX_PASSAGE_TOKENS = 32;

/** A working model's NLL is under half that of a blind guess, which is the logarithm of the vocabulary's size. */
const WEAK_SHARE_OF_BLIND_NLL = 0.6;
/** A vocabulary smaller than this is a toy's, and an English passage says nothing about its model. */
const LEAST_REAL_VOCABULARY = 8000;

export interface LanguageModel extends Checkpoint {
  /** Present if LM∅ asks it to continue the summary in its decoder, and not to fill a sentinel. */
  lmReading?: "continuing";
  /** Present if it predicts the passage far worse than a working language model does. It says how much worse. */
  weakness?: string;
}

/** Instruction tuning can cost a T5 its skill at filling a sentinel. So where there are two ways to ask, the better is taken. */
export async function tryLanguageModel(
  lm: Checkpoint,
  model: Model,
  summarizer: Checkpoint,
): Promise<LanguageModel> {
  const { tokenizer, opening } = summarizer;
  const vocabulary = lm.comparable ?? lm.shape.vocabulary;
  if (vocabulary < LEAST_REAL_VOCABULARY) return lm;
  const passage = (await tokenizer.encode(PASSAGE))
    .filter((id) => id < vocabulary)
    .slice(0, Math.min(MAX_PASSAGE_TOKENS, lm.shape.positions / 2));
  const meter = new Meter("opening", new Call(new AbortController().signal));

  async function meanNll(rowsOf: Description["languageRows"]): Promise<number> {
    if (!rowsOf) return Infinity;
    const asked = rowsOf(passage, { tokenizer, opening, sentenceStarts: [0] });
    const answers = await Promise.all(
      asked.map((rows) => model.occlude(rows, { temperature: 1, vocabulary }, meter)),
    );
    return -answers.flat().reduce((sum, row) => row.reduce((a, b) => a + b, sum), 0) / passage.length;
  }

  const [usual, continuing] = [await meanNll(lm.languageRows), await meanNll(lm.continuingRows)];
  const chosen: LanguageModel =
    continuing < usual ? { ...lm, languageRows: lm.continuingRows, lmReading: "continuing" } : lm;
  const nll = Math.min(usual, continuing);
  if (nll <= WEAK_SHARE_OF_BLIND_NLL * Math.log(vocabulary)) return chosen;
  const weakness =
    `${lm.name} predicts a plain English passage with an NLL of ${nll.toFixed(1)}, where a working language model ` +
    "has about 3. Unless it is for another language, too many tokens will count as FT. Give --lm a pre-trained model.";
  return { ...chosen, weakness };
}
