import { Tokenizer as Encoder } from "tokenizers";
import { coded } from "../errors.js";
import type { Token } from "../record.js";

/** A byte-level BPE vocabulary, as BART has it. */
export interface Bpe {
  vocab: Record<string, number>;
  /** Pairs, with a space between the two parts. */
  merges: string[];
  /** Tokens that no text yields. */
  added: { id: number; content: string }[];
}

// A vocabulary spells each byte as a visible character: itself if it is one, else the next from U+0100 up.
const HIDDEN_BYTES = Array.from({ length: 256 }, (_, byte) => byte).filter(
  (byte) => byte <= 0x20 || (byte >= 0x7f && byte <= 0xa0) || byte === 0xad,
);

// One character of UTF-8, or as much of one as there is.
const CHARACTER = /[\xc2-\xdf][\x80-\xbf]?|[\xe0-\xef][\x80-\xbf]{0,2}|[\xf0-\xf4][\x80-\xbf]{0,3}|[^]/g;

export class Tokenizer {
  readonly bos: number;
  readonly eos: number;
  readonly pad: number;
  readonly mask?: number;
  /** The number of ids that a model must know. It leaves out a final `<mask>`, which summarizers lack. */
  readonly size: number;
  readonly #spellings: string[] = [];
  #encoder?: Encoder;

  constructor(readonly bpe: Bpe) {
    for (const spelling in bpe.vocab) this.#spellings[bpe.vocab[spelling]] = spelling;
    this.size = this.#spellings.length - Number(this.#spellings.at(-1) === "<mask>");
    for (const { id, content } of bpe.added) this.#spellings[id] = content;

    const find = (spelling: string): number | undefined =>
      bpe.vocab[spelling] ?? bpe.added.find(({ content }) => content === spelling)?.id;
    [this.bos, this.eos, this.pad] = ["<s>", "</s>", "<pad>", "Ġ"].map((spelling) => {
      const id = find(spelling);
      if (id === undefined) throw new Error(`it has no token ${spelling}, so it is not BART's`);
      return id;
    });
    this.mask = find("<mask>");
  }

  /** The text's ids, without `<s>` and `</s>`. Text that looks like a control token stays text. */
  async encode(text: string): Promise<number[]> {
    this.#encoder ??= this.#createEncoder();
    return (await this.#encoder.encode(text.toWellFormed())).getIds();
  }

  /** What one token reads as. A piece of a character reads as U+FFFD. */
  textOf(id: number): string {
    return Buffer.from(this.#bytesOf(id), "latin1").toString();
  }

  /** The text that the ids spell, and each one's place in it. A piece of a character has the whole one's span. */
  decode(ids: readonly number[]): { text: string; tokens: Token[] } {
    const pieces = ids.map((id) => this.#bytesOf(id));
    const starts: number[] = [];
    const ends: number[] = [];
    let text = "";
    for (const [bytes] of pieces.join("").matchAll(CHARACTER)) {
      const start = text.length;
      text += bytes < "\x80" ? bytes : Buffer.from(bytes, "latin1").toString();
      for (let i = 0; i < bytes.length; i++) {
        starts.push(start);
        ends.push(text.length);
      }
    }

    let byte = 0;
    const tokens = ids.map((id, i) => ({
      id,
      start: starts[byte],
      end: ends[(byte += pieces[i].length) - 1],
    }));
    return { text, tokens };
  }

  /** Whether every text gets the same ids from both. */
  equals(other: Tokenizer): boolean {
    const same = (a: string[], b: string[]): boolean =>
      a.length === b.length && a.every((item, i) => item === b[i]);
    return (
      same(this.#spellings.slice(0, this.size), other.#spellings.slice(0, other.size)) &&
      same(this.bpe.merges, other.bpe.merges)
    );
  }

  /** The token's bytes, one in each character. An embedding that the vocabulary does not name reads as <unk>. */
  #bytesOf(id: number): string {
    const spelling = this.#spellings[id] || "<unk>";
    return spelling.replace(/[\u0100-\u0143]/g, (mark) =>
      String.fromCharCode(HIDDEN_BYTES[mark.charCodeAt(0) - 0x100]),
    );
  }

  #createEncoder(): Encoder {
    const { vocab, merges } = this.bpe;
    const preTokenizer = { type: "ByteLevel", add_prefix_space: false, trim_offsets: false };
    try {
      return Encoder.fromString(
        JSON.stringify({ pre_tokenizer: preTokenizer, model: { type: "BPE", vocab, merges } }),
      );
    } catch (error) {
      throw coded(error, "INVALID_MODEL", "The model's tokenizer is damaged");
    }
  }
}
