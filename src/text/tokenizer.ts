import { randomInt } from "node:crypto";
import type { Token } from "../record/record.js";
import { Encoder, type Vocabulary } from "./encoder.js";
import { bytesOfByteLevel, bytesOfSentencePiece, bytesOfText, spell, textOfBytes } from "./spellings.js";

export interface AddedToken {
  id: number;
  content: string;
  /** A control token, which no user's text may yield. */
  special: boolean;
}

/** A tokenizer.json. The library gets all of it; these are the parts that we read too. */
export interface TokenizerFile {
  model: {
    /** BPE has ids by spelling. Unigram has a list of spellings and their scores. */
    vocab: Record<string, number> | [string, number][];
    merges?: (string | string[])[];
    unk_id?: unknown;
    unk_token?: unknown;
  };
  added_tokens: AddedToken[];
  pre_tokenizer?: unknown;
  post_processor?: unknown;
}

/** What transformers keeps beside that file, and families read. */
export interface TokenizerSettings {
  /** The spellings of the tokens with a role, by names such as `eos_token`. */
  roles: Record<string, string>;
  className?: string;
  chatTemplate?: string;
  sourceLanguage?: string;
  targetLanguage?: string;
  /** The control tokens that it puts before any text. */
  leading: string[];
}

/** What stands around a text in a prompt. Control tokens are meant as such there. */
export interface Sides {
  before: string;
  after: string;
}

export interface Tokenized {
  tokens: Token[];
  /** How many the text has, read or not. */
  total: number;
  /** The ids before and after the text's own. */
  head: number[];
  tail: number[];
}

/** The library knows control tokens only with this after them, so that no text spells one. */
const SEAL = `\0${randomInt(2 ** 47)}`;

/** A control token as a prompt has it. */
const written = (content: string): string => content.replace(/^▁/, " ");

export class Tokenizer {
  /** The ids of the vocabulary proper, which a model must know. Added tokens may follow it. */
  readonly size: number;
  /** The id of whatever it has no piece for, if it has one. */
  readonly unknown: number | undefined;
  readonly #spellings: string[] = [];
  readonly #added: Map<number, AddedToken>;
  readonly #byteLevel: boolean;
  readonly #texts: string[] = [];
  readonly #bytes: string[] = [];
  readonly #encoder = new Encoder(() => this.#sealedVocabulary());

  constructor(
    private readonly file: TokenizerFile,
    readonly settings: TokenizerSettings,
  ) {
    const { vocab } = file.model;
    if (Array.isArray(vocab)) this.#spellings = vocab.map(([spelling]) => spelling);
    else for (const spelling in vocab) this.#spellings[vocab[spelling]] = spelling;
    this.#added = new Map(file.added_tokens.map((token) => [token.id, token]));
    this.size = this.#spellings.findLastIndex((_, id) => !this.#added.has(id)) + 1;
    for (const { id, content } of file.added_tokens) this.#spellings[id] = content;
    this.#byteLevel = JSON.stringify(file.pre_tokenizer ?? null).includes('"ByteLevel"');
    const { unk_id, unk_token } = file.model;
    this.unknown =
      typeof unk_id === "number" ? unk_id : typeof unk_token === "string" ? this.idOf(unk_token) : undefined;
  }

  /** The id with this spelling, such as `</s>`. */
  idOf(spelling: string): number | undefined {
    // Control tokens are asked for most, and are few.
    const id =
      this.file.added_tokens.find(({ content }) => content === spelling)?.id ??
      this.#spellings.indexOf(spelling);
    return id < 0 ? undefined : id;
  }

  idsLike(pattern: RegExp): number[] {
    return this.#spellings.flatMap((spelling, id) => (pattern.test(spelling) ? id : []));
  }

  /** The text's ids, with nothing around them. Text that looks like a control token stays text. */
  async encode(text: string): Promise<number[]> {
    return text ? [...(await this.#encoder.encode(text)).ids] : [];
  }

  /** The same for a prompt or a template, in which control tokens are meant as such. */
  encodeControls(text: string): Promise<number[]> {
    return this.encode(this.#sealed(text));
  }

  /** The control token with which a prompt's text starts, if it does. */
  controlAtStartOf(text: string): number | undefined {
    return this.#controlsIn(text).find(({ content }) => text.startsWith(content))?.id;
  }

  /**
   * The first `limit` of the tokens that a text has between these sides. One that holds any of the text is the text's,
   * and so is a space just before it. Spans leave no gap: each takes in the blank space before it, and whatever the
   * normalizer dropped. A text that is cut has no tail.
   */
  async tokenize(
    text: string,
    limit = Infinity,
    sides: Sides = { before: "", after: "" },
  ): Promise<Tokenized> {
    const [before, after] = [sides.before, sides.after].map((side) => this.#sealed(side));
    const whole = before + text + after;
    // Reading out a long text's tokens is slow. The sides have at most one for each byte, and a leading space.
    const most = limit + Buffer.byteLength(before + after) + 2;
    const { length, ids, offsets } = await this.#encoder.encode(whole, most);
    const indexOf = codePointIndices(whole);
    const startOf = (i: number): number => indexOf(offsets[2 * i]) - before.length;
    const endOf = (i: number): number => indexOf(offsets[2 * i + 1]) - before.length;

    // A control token may swallow the blank space beside it.
    const isOwn = (id: number, i: number): boolean =>
      endOf(i) > 0 && startOf(i) < text.length && (id === this.unknown || !this.#added.get(id)?.special);
    let [first, end] = [ids.findIndex(isOwn), ids.findLastIndex(isOwn) + 1];
    if (first < 0) first = end = ids.filter((_, i) => endOf(i) <= 0).length;
    if (first > 0 && first < end && this.textOf(ids[first - 1]) === " ") first--;
    const total = (length > most ? length - (await this.encode(after)).length : end) - first;

    const inText = (index: number): number => Math.min(Math.max(index, 0), text.length);
    const tokens: Token[] = [];
    for (let i = first, reached = 0; i < Math.min(end, first + limit); i++) {
      const start = Math.min(inText(startOf(i)), reached);
      // The space that a tokenizer puts before a text is in no place of it.
      if (reached > 0 || this.textOf(ids[i]) !== " " || /^\s/.test(text))
        reached = Math.max(reached, inText(endOf(i)));
      tokens.push({ id: ids[i], start, end: reached });
    }
    if (tokens.length > 0 && total <= limit) tokens.at(-1)!.end = text.length;
    return { tokens, total, head: [...ids.slice(0, first)], tail: total > limit ? [] : [...ids.slice(end)] };
  }

  /** Whether any text, and these sides, have the same ids together as each has alone. */
  keepsApart({ before, after, headApart }: Sides & { headApart?: boolean }): boolean {
    const splitter = JSON.stringify(this.file.pre_tokenizer ?? null);
    const endsInControl = this.#controlsIn(before).some(({ content }) => before.endsWith(content));
    const startsWithControl = this.controlAtStartOf(after) !== undefined;
    // Unigram vocabularies cut a text into words first. Most put a space before the first word.
    if (Array.isArray(this.file.model.vocab)) {
      const left = splitter.includes('"never"') ? before === "" : /(^|\s)$/.test(before);
      return left && (startsWithControl || /^(\s|$)/.test(after));
    }
    if (!this.#byteLevel || splitter.includes('"add_prefix_space":true')) return before + after === "";
    // Newer patterns than GPT-2's join line breaks to the punctuation before them, and never split them.
    const joinsLines = splitter.includes("[\\\\r\\\\n]");
    const left = endsInControl || headApart || (joinsLines ? /(^|\n)$/ : /(^|\S\n)$/).test(before);
    return left && (startsWithControl || (joinsLines ? /^( \S|$)/ : /^(\s|$)/).test(after));
  }

  /** What one token reads as. A piece of a character reads as U+FFFD. */
  textOf(id: number): string {
    return (this.#texts[id] ??= textOfBytes(this.#bytesOf(id)));
  }

  /** The text that a model wrote, and each token's place in it. */
  decode(ids: readonly number[]): { text: string; tokens: Token[] } {
    const pieces = ids.map((id) => this.#bytesOf(id));
    if (!this.#byteLevel && pieces.length > 0) pieces[0] = pieces[0].replace(/^ /, "");
    return spell(ids, pieces);
  }

  /** Whether both have one vocabulary proper, so that their models' predictions can be compared. */
  matches(other: Tokenizer): boolean {
    const merges = ({ file }: Tokenizer): string => (file.model.merges ?? []).flat().join(" ");
    const shared = this.#spellings.slice(0, Math.max(this.size, other.size));
    return (
      shared.every((spelling, id) => spelling === other.#spellings[id]) && merges(this) === merges(other)
    );
  }

  /** An embedding that the vocabulary does not name reads as <unk>. */
  #bytesOf(id: number): string {
    const spelling = this.#spellings[id] || "<unk>";
    const read = !this.#byteLevel
      ? bytesOfSentencePiece
      : this.#added.has(id)
        ? bytesOfText
        : bytesOfByteLevel;
    return (this.#bytes[id] ??= read(spelling));
  }

  #controlsIn(text: string): AddedToken[] {
    return this.file.added_tokens.filter(
      ({ special, content }) => special && text.includes(written(content)),
    );
  }

  #sealed(text: string): string {
    return this.#controlsIn(text).reduce(
      (text, { content }) => text.replaceAll(written(content), content + SEAL),
      text,
    );
  }

  #sealedVocabulary(): Vocabulary {
    const { model, added_tokens } = this.file;
    const plain = { single_word: false, lstrip: false, rstrip: false, normalized: true };
    const added = added_tokens.map((token) =>
      token.special
        ? { ...plain, ...token, content: token.content + SEAL, normalized: false }
        : { ...plain, ...token },
    );
    // A Unigram model would find a control token among its own pieces.
    const vocab = Array.isArray(model.vocab)
      ? model.vocab.map(([piece, score], id) => [this.#added.get(id)?.special ? piece + SEAL : piece, score])
      : model.vocab;
    // Framing and cutting a text are the family's business.
    const left = { post_processor: null, truncation: null, padding: null };
    return { file: { ...this.file, ...left, model: { ...model, vocab }, added_tokens: added }, added };
  }
}

/** From the library's offsets, which count code points, to JavaScript's. */
function codePointIndices(text: string): (offset: number) => number {
  if (!/[\ud800-\udbff]/.test(text)) return (offset) => offset;
  const indices = [0];
  for (const character of text) indices.push(indices.at(-1)! + character.length);
  return (offset) => indices[offset];
}
