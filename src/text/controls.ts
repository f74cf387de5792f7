/** Control tokens, by the spellings that a record has of them. */

/** Such as `</s>`, `<|im_end|>` and `<|eot_id|>`. */
export const isEndToken = (text: string): boolean => /^(?:<\/s>|<\|(?:\w+_)?(?:end|eot)\w*\|>)$/.test(text);

export const isStartToken = (text: string): boolean =>
  /^(?:<s>|<\|(?:\w+_)?(?:start|begin)\w*\|>)$/.test(text);
