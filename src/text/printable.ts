/** Replaces what a terminal would obey (escape codes, line ends, direction overrides) with what it shows. */
export function printable(text: string): string {
  return text
    .replace(/[\t\n\v\f\r]/g, " ")
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069\p{Cs}\p{Noncharacter_Code_Point}]/gu, "\ufffd");
}

/** A token's text without the blank space around it, or a sign if it has nothing else. */
export function visible(text: string): string {
  return text.trim() || (text.includes("\n") ? "↵" : "␣");
}
