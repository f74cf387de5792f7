/** A stretch of text, in JavaScript string indices. */
export interface Span {
  start: number;
  end: number;
}

export function overlaps(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}

/** Returns the indices of the spans that overlap `span`, by binary search. Both their starts and their ends must ascend. */
export function overlapping(spans: readonly Span[], span: Span): number[] {
  let first = 0;
  for (let end = spans.length; first < end;) {
    const middle = (first + end) >> 1;
    if (spans[middle].end > span.start) end = middle;
    else first = middle + 1;
  }
  const found = [];
  for (let i = first; i < spans.length && spans[i].start < span.end; i++) found.push(i);
  return found;
}
