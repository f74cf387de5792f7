/** Which of a model's guesses in a record are no text, but begin or end a summary. */

export interface Guessed {
  text: string;
  /** As the checkpoint said when the record was made. */
  control?: "start" | "end";
}

/** Records up to 0.2 do not mark their control tokens. These are the spellings of the families that they could have. */
const UNMARKED = {
  start: /^(<s>|<\|(im_start|begin_of_text|startoftext)\|>)$/,
  end: /^(<\/s>|<\|(im_end|eot_id|eom_id|end|endoftext|end_of_text)\|>)$/,
};

export function controlOf({ text, control }: Guessed): Guessed["control"] {
  return control ?? (["start", "end"] as const).find((kind) => UNMARKED[kind].test(text));
}
