/** A table of text cells, which the terminal and LaTeX each lay out in their own way. */
export interface Table {
  title: string;
  head: string[];
  /** One letter for each column: `l` for left, `r` for right, or `p` for prose that wraps. */
  align: string;
  rows: string[][];
  /** Where each row comes from. The terminal prints this under the row, and LaTeX omits it. */
  origins?: string[];
  notes?: string[];
}

export function formatCount(value: number, noun?: string, plural = `${noun}s`): string {
  const digits = value.toLocaleString("en");
  return noun ? `${digits} ${value === 1 ? noun : plural}` : digits;
}

export function percent(share: number | null, digits = 1): string {
  return share === null ? "n/a" : `${(100 * share).toFixed(digits)}%`;
}

/** Formats a number like `toFixed`, but never returns "-0.00". */
export function fixed(value: number, digits = 2): string {
  return (Number(value.toFixed(digits)) + 0).toFixed(digits);
}

/** Appends a token to the text before it, and puts the token in brackets. */
export function withToken(before: string, token: string): string {
  return /^ \S/.test(token) ? `${before} [${token.slice(1)}]`.trimStart() : `${before}[${token}]`;
}

export function formatRange(interval: readonly number[] | null, format: (end: number) => string): string {
  return interval?.map((end) => format(end)).join(" to ") ?? "n/a";
}
