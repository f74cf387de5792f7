/** The sources of a check, and how an answer refers to them. */
import { literally } from "../text/changes.js";
import type { SplitText } from "../text/source.js";
import type { Span } from "../text/span.js";

export interface CheckedSource extends SplitText {
  /** It is absent for a document's single text. */
  id?: string;
  title?: string;
  /** The number by which an answer cites the source. The default is its position, counted from 1. */
  number?: number;
  /** The form of the text that a record holds, if that differs. Citations then quote this form. */
  cleaned?: string;
}

/** A longer quotation is not searched for. */
const MAX_QUOTATION_CHARACTERS = 10_000;

export class SourceLookup {
  /** Each source's index, under its number, its id and its title, in lower case. */
  readonly #byName = new Map<string, number>();

  constructor(readonly sources: readonly CheckedSource[] = []) {
    sources.forEach(({ id, title }, index) => {
      // An id that is a number may only be the default, which counts from 0. Answers cite by `number`.
      for (const name of [title, id]) if (name && /\D/.test(name)) this.#byName.set(keyOf(name), index);
    });
    sources.forEach((_, index) => this.#byName.set(String(this.numberOf(index)), index));
  }

  numberOf(index: number): number {
    return this.sources[index].number ?? index + 1;
  }

  /** Returns the index of the source that has this number, id or title. */
  named(name: string): number | undefined {
    return this.#byName.get(keyOf(name));
  }

  /** Finds a command, an address or a phrase in the sources, whole, and with any blank space between its words. */
  find(quotation: string): (Span & { source: number }) | undefined {
    if (quotation.length > MAX_QUOTATION_CHARACTERS || !/\S/.test(quotation)) return undefined;
    const words = quotation
      .trim()
      .split(/\s+/)
      .map(literally)
      .join(String.raw`\s+`);
    // Without these boundaries, `rm -r /` would be found in `rm -r /tmp`.
    const pattern = new RegExp(String.raw`(?<![\w/-])${words}(?![\w/-]|[.@=]\w)`);
    for (const [source, { text }] of this.sources.entries()) {
      const match = pattern.exec(text);
      if (match) return { source, start: match.index, end: match.index + match[0].length };
    }
    return undefined;
  }
}

const keyOf = (name: string): string => name.trim().toLowerCase();
