/** The arithmetic and the working memory of each operation, from the model's shape. Lengths are in tokens. */
import type { Search, Shape } from "./addon.js";

export class Sizes {
  constructor(
    private readonly shape: Shape,
    /** The bytes of one number. */
    private readonly element: number,
  ) {}

  /** The encoder, and every decoder layer's keys and values. */
  sourceFlop(source: number): number {
    const { width, encoder, decoder } = this.shape;
    const layer = 4 * width + 2 * encoder.inner + 2 * source;
    return 2 * source * width * (encoder.layers * layer + decoder.layers * 2 * width);
  }

  prefixFlop(prefix: number, source: number): number {
    const { width, decoder } = this.shape;
    return 2 * prefix * width * decoder.layers * (6 * width + 2 * decoder.inner + 2 * source + prefix);
  }

  logitFlop(positions: number): number {
    return 2 * positions * this.shape.width * this.shape.vocabulary;
  }

  /** A forward pass holds one layer's activations at a time. */
  passBytes(source: number, prefix: number): number {
    const { width, encoder, decoder } = this.shape;
    const encoding = source * (6 * width + encoder.inner);
    const decoding = source * 4 * width + prefix * (6 * width + decoder.inner);
    return Math.max(encoding, decoding) * this.element;
  }

  attentionBytes(source: number, prefix: number): number {
    return this.passBytes(source, prefix) + 3 * 4 * this.shape.decoder.heads * prefix * source;
  }

  /** A search holds every layer's keys and values, of the source and of each beam. */
  searchBytes(source: number, { beams, maxLength }: Search): number {
    return this.passBytes(source, 0) + this.#memoryBytes(source + beams * maxLength) + this.logitBytes(beams);
  }

  /** What one point of a path keeps for the backward passes. */
  pointBytes(source: number, prefix: number, embeddings: boolean): number {
    const { width, encoder, decoder } = this.shape;
    const decoding = prefix * decoder.layers * (10 * width + 2 * decoder.inner);
    const encoding = source * encoder.layers * (7 * width + 2 * encoder.inner);
    // From the embeddings, each point has keys and values of its own. From the encoder's output, only attention's.
    const reading = embeddings
      ? encoding * this.element + 2 * this.#memoryBytes(source)
      : (2 * decoder.layers + 4) * decoder.heads * prefix * source * 4;
    return decoding * this.element + reading + this.logitBytes(Math.sqrt(2 * prefix));
  }

  /** Logits are in fp32, and a softmax keeps a few copies. */
  logitBytes(positions: number): number {
    return 4 * 4 * positions * this.shape.vocabulary;
  }

  #memoryBytes(tokens: number): number {
    return 2 * tokens * this.shape.width * this.shape.decoder.layers * this.element;
  }
}
