import { randomInt } from "node:crypto";
import { Tokenizer as Encoder, type Encoding } from "tokenizers";
import { coded } from "../errors.js";
import type { Token } from "../record.js";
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

/** The library knows control tokens only with this after them, so that no text spells one. */
const SEAL = `\0${randomInt(2 ** 47)}`;

export class Tokenizer {
  /** The ids of the vocabulary proper, which a model must know. Added tokens may follow it. */
  readonly size: number;
  readonly #spellings: string[] = [];
  readonly #added: Map<number, AddedToken>;
  readonly #byteLevel: boolean;
  readonly #texts: string[] = [];
  readonly #bytes: string[] = [];
  #library?: { encoder: Encoder; ids: Map<number, number> };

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
  }

  /** The id with this spelling, such as `</s>`. */
  idOf(spelling: string): number | undefined {
    // Control tokens are asked for most, and are few.
    const id =
      this.file.added_tokens.find(({ content }) => content === spelling)?.id ??
      this.#spellings.indexOf(spelling);
    return id < 0 ? undefined : id;
  }

  /** The text's ids, with nothing around them. Text that looks like a control token stays text. */
  async encode(text: string): Promise<number[]> {
    return this.#idsOf(await this.#encode(text));
  }

  /** The same for a prompt or a template, in which control tokens are meant as such. */
  encodeControls(text: string): Promise<number[]> {
    const controls = this.file.added_tokens.filter(
      ({ special, content }) => special && text.includes(content),
    );
    return this.encode(
      controls.reduce((text, { content }) => text.replaceAll(content, content + SEAL), text),
    );
  }

  /**
   * The first `limit` of the text's tokens, and how many it has in all. Their spans leave no gap: each takes in the
   * blank space before it, and whatever the normalizer dropped.
   */
  async tokenize(text: string, limit = Infinity): Promise<{ tokens: Token[]; total: number }> {
    const encoding = await this.#encode(text);
    const total = encoding.getLength();
    if (total > limit) encoding.truncate(limit, 0, "right");
    const ids = this.#idsOf(encoding);
    const indexOf = codePointIndices(text);
    let reached = 0;
    const tokens = encoding.getOffsets().map(([from, to], i): Token => {
      const start = Math.min(indexOf(from), reached);
      // The space that a tokenizer puts before a text is in no place of it.
      if (reached === 0 && this.textOf(ids[i]) === " " && !/^\s/.test(text))
        return { id: ids[i], start, end: 0 };
      reached = Math.max(reached, indexOf(to));
      return { id: ids[i], start, end: reached };
    });
    if (tokens.length > 0 && total <= limit) tokens.at(-1)!.end = text.length;
    return { tokens, total };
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
    const read = this.#added.has(id)
      ? bytesOfText
      : this.#byteLevel
        ? bytesOfByteLevel
        : bytesOfSentencePiece;
    return (this.#bytes[id] ??= read(spelling));
  }

  async #encode(text: string): Promise<Encoding> {
    this.#library ??= this.#load();
    return this.#library.encoder.encode(text.toWellFormed());
  }

  #idsOf(encoding: Encoding): number[] {
    const { ids } = this.#library!;
    return encoding.getIds().map((id) => ids.get(id) ?? id);
  }

  /** The library numbers added tokens in its own way, so `ids` leads from its numbers back to the checkpoint's. */
  #load(): { encoder: Encoder; ids: Map<number, number> } {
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
    try {
      const encoder = Encoder.fromString(
        JSON.stringify({ ...this.file, ...left, model: { ...model, vocab }, added_tokens: added }),
      );
      return {
        encoder,
        ids: new Map(added.map(({ id, content }) => [encoder.tokenToId(content) ?? id, id])),
      };
    } catch (error) {
      throw coded(error, "INVALID_MODEL", "The model's tokenizer is damaged");
    }
  }
}

/** From the library's offsets, which count code points, to JavaScript's. */
function codePointIndices(text: string): (offset: number) => number {
  if (!/[\ud800-\udbff]/.test(text)) return (offset) => offset;
  const indices = [0];
  for (const character of text) indices.push(indices.at(-1)! + character.length);
  return (offset) => indices[offset];
}
