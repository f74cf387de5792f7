/** A prompt as one model reads it. A text gets the ids that it has in the whole prompt, tokenized at once. */
import type { Wrapping } from "../families/family.js";
import type { Token } from "../record/record.js";
import type { Tokenized, Tokenizer } from "../text/tokenizer.js";

/** Holds the source's place. No vocabulary joins a private character to its neighbours. */
const PLACEHOLDER = "\ue000";

/** What Python's `strip`, and so a template's `trim`, takes for blank space. */
// eslint-disable-next-line no-control-regex -- Python counts the four separators as blank.
const PYTHON_BLANK = /[\p{White_Space}\x1c-\x1f]/u;

export class Prompt {
  #frame?: Promise<Pick<Tokenized, "head" | "tail">>;

  constructor(
    private readonly wrapping: Wrapping,
    private readonly tokenizer: Tokenizer,
    private readonly lineBreak?: string,
  ) {}

  /** The ids around no source in particular. A source may take some of them into its first or last token. */
  frame(): Promise<Pick<Tokenized, "head" | "tail">> {
    return (this.#frame ??= this.tokenize(PLACEHOLDER).then(({ head, tail }) => ({ head, tail })));
  }

  /** The first `limit` of a source's tokens, and all the ids around them. */
  async tokenize(text: string, limit = Infinity): Promise<Tokenized> {
    const { first, last, before, headApart } = this.wrapping;
    const whole = await this.#tokenizeTrimmed(text, limit);
    const head = headApart ? await this.tokenizer.encodeControls(before) : whole.head;
    const tail = whole.total > limit ? (await this.frame()).tail : [...whole.tail, ...last];
    return { ...whole, head: [...first, ...head], tail };
  }

  /** A summary that follows the prompt on a new line is not given the space that starts a text. */
  async tokenizeSummary(text: string): Promise<Token[]> {
    const { after, continues } = this.wrapping;
    if (this.lineBreak) return this.#tokenizeLines(text, this.lineBreak);
    const before = continues && after.endsWith("\n") ? after : "";
    return (await this.tokenizer.tokenize(text, Infinity, { before, after: "" })).tokens;
  }

  /** The rules that change its ids from those of its parts, each tokenized alone. */
  get conventions(): string[] {
    const { conventions = [] } = this.wrapping;
    return this.tokenizer.keepsApart(this.wrapping) ? conventions : [...conventions, "whole-prompt"];
  }

  /** Whether the chat template drops any blank space around a text. */
  get trims(): boolean {
    return Boolean(this.wrapping.trims?.start || this.wrapping.trims?.end);
  }

  /** The spans still cover the whole text: the first and the last take in what the template drops. */
  async #tokenizeTrimmed(text: string, limit: number): Promise<Tokenized> {
    const { trims } = this.wrapping;
    let [from, to] = [0, text.length];
    while (trims?.start && from < to && PYTHON_BLANK.test(text[from])) from++;
    while (trims?.end && from < to && PYTHON_BLANK.test(text[to - 1])) to--;
    const whole = await this.tokenizer.tokenize(text.slice(from, to), limit, this.wrapping);
    if (to - from === text.length) return whole;
    const place = (offset: number): number =>
      offset === 0 ? 0 : offset === to - from ? text.length : offset + from;
    const tokens = whole.tokens.map(({ id, start, end }) => ({ id, start: place(start), end: place(end) }));
    return { ...whole, tokens };
  }

  async #tokenizeLines(text: string, lineBreak: string): Promise<Token[]> {
    const spelled = text.split("").map((unit) => (unit === "\n" ? lineBreak : unit));
    const indices = [
      ...spelled.flatMap(({ length }, index) => Array<number>(length).fill(index)),
      text.length,
    ];
    const { tokens } = await this.tokenizer.tokenize(spelled.join(""));
    return tokens.map(({ id, start, end }) => ({ id, start: indices[start], end: indices[end] }));
  }
}
