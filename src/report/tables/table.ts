/** A table of text cells, which the terminal and LaTeX each lay out in their own way. */
export interface Table {
  title: string;
  head: string[];
  /** `l` or `r` for each column. */
  align: string;
  rows: string[][];
  notes?: string[];
}

export function count(value: number, noun?: string): string {
  const digits = value.toLocaleString("en");
  return noun ? `${digits} ${noun}${value === 1 ? "" : "s"}` : digits;
}

export function percent(share: number | null): string {
  return share === null ? "n/a" : `${(100 * share).toFixed(1)}%`;
}

/** Never "-0.00". */
export function fixed(value: number, digits = 2): string {
  return (Number(value.toFixed(digits)) + 0).toFixed(digits);
}
