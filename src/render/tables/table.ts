/** A table of text cells, which the terminal and LaTeX each lay out in their own way. */
export interface Table {
  title: string;
  head: string[];
  /** For each column: `l` or `r`, or `p` for prose that wraps. */
  align: string;
  rows: string[][];
  /** Where each row comes from. A terminal shows it under the row; a paper has no use for it. */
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

/** Never "-0.00". */
export function fixed(value: number, digits = 2): string {
  return (Number(value.toFixed(digits)) + 0).toFixed(digits);
}

/** Text that ends in a token, which is set off by brackets. */
export function withToken(before: string, token: string): string {
  return /^ \S/.test(token) ? `${before} [${token.slice(1)}]`.trimStart() : `${before}[${token}]`;
}

export function formatRange(interval: readonly number[] | null, format: (end: number) => string): string {
  return interval?.map((end) => format(end)).join(" to ") ?? "n/a";
}
