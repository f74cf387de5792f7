/** The arithmetic and the working memory of each operation, from the model's shape. Lengths are in tokens. */
import type { DirectPath, Path, Quadrature, Search, Shape, Stack } from "./addon.js";
import type { Size } from "./batches.js";
import type { Limits } from "./limits.js";

export interface Integration {
  path: Path;
  rule: Quadrature;
  /** Whether the path runs through the token embeddings, and not the encoder's output. */
  embeddings: boolean;
}

/** How many of `count` things each pass takes, if it has room for `most`, and the passes are even. */
const evenly = (count: number, most: number): number =>
  Math.ceil(count / Math.ceil(count / Math.max(1, most)));

/** With fewer tokens in a piece or a block, the time would go into overhead, and little memory would be saved. */
const LEAST_TOKENS = 16;

type Memory = Pick<Size, "bytes" | "sourceBytes">;

/** How much of the work of direct gradients is done at once. */
export interface DirectPlan extends Size {
  nodesPerPass: number;
  piece: number;
  block: number;
}

export class Sizes {
  constructor(
    private readonly shape: Shape,
    /** The bytes of one number. */
    private readonly element: number,
    private readonly onGpu = false,
  ) {}

  /** The products of one token in one layer. */
  layerFlop(stack: Stack): number {
    const attention = 2 * (stack.heads + stack.keyHeads) * stack.headWidth;
    const reading =
      this.shape.encoder && stack === this.shape.decoder ? 2 * stack.heads * stack.headWidth : 0;
    return 2 * this.shape.width * (attention + reading + (stack.gated ? 3 : 2) * stack.inner);
  }

  /**
   * Reading a source: the encoder, and every decoder layer's keys and values. Without an encoder, the first
   * `shared` tokens are another row's work.
   */
  sourceFlop(source: number, shared = 0): number {
    const { width, encoder, decoder } = this.shape;
    if (!encoder) return this.prefixFlop(source - shared, shared);
    return this.keptFlop(source) + source * decoder.layers * 2 * width * this.#keyValueWidth();
  }

  /** The part of that which a kept source saves: the encoder, or all of it where there is none. */
  keptFlop(source: number): number {
    const { encoder } = this.shape;
    if (!encoder) return this.sourceFlop(source);
    return (
      source * encoder.layers * (this.layerFlop(encoder) + 4 * source * encoder.heads * encoder.headWidth)
    );
  }

  prefixFlop(prefix: number, source: number): number {
    const { decoder } = this.shape;
    const attention = 2 * (2 * source + prefix) * decoder.heads * decoder.headWidth;
    return prefix * decoder.layers * (this.layerFlop(decoder) + attention);
  }

  /** One teacher-forced pass, without its logits. */
  passFlop(source: number, prefix: number, shared = 0): number {
    const { width, decoder, shortPrefix = 0 } = this.shape;
    if (prefix > shortPrefix) return this.sourceFlop(source, shared) + this.prefixFlop(prefix, source);
    // Each query goes through the key and value weights, and each head attends at the model's whole width.
    const reading = 2 * width * this.#keyValueWidth() + 4 * source * decoder.heads * width;
    return this.keptFlop(source) + this.prefixFlop(prefix, 0) + prefix * decoder.layers * reading;
  }

  logitFlop(positions: number): number {
    const { width, labels, vocabulary } = this.shape;
    return 2 * positions * width * (labels ?? vocabulary);
  }

  /** A forward pass holds one layer's activations at a time. */
  passBytes(source: number, prefix: number): number {
    const { encoder, decoder } = this.shape;
    const reading = (stack: Stack, tokens: number): number =>
      (tokens * this.#activations(stack) + this.#mask(stack, tokens)) * this.element;
    if (!encoder) return reading(decoder, source + prefix);
    return Math.max(reading(encoder, source), this.#projectionBytes(source) + reading(decoder, prefix));
  }

  /** How many tokens of a prompt to read at once, so that the pass needs no more than `memory`. */
  pieceTokens(tokens: number, memory: number): number {
    if (this.shape.encoder || this.passBytes(tokens, 0) <= memory) return tokens;
    const fixed = this.#pieceBytes(0, tokens);
    const room = Math.floor((memory - fixed) / (this.#pieceBytes(1, tokens) - fixed));
    return evenly(tokens, Math.max(LEAST_TOKENS, room));
  }

  /** A forward pass within the limit. A decoder-only model stores its keys and values to keep them, or for pieces. */
  rowBytes(source: number, prefix: number, { memory }: Limits, keeps = false): Memory {
    const tokens = source + prefix;
    if (this.shape.encoder)
      return { bytes: this.passBytes(source, prefix) + (keeps ? this.keptBytes(source, 0) : 0) };
    if (!keeps && this.pieceTokens(tokens, memory) === tokens)
      return { bytes: this.passBytes(source, prefix) };
    const sourceBytes = this.#memoryBytes(tokens);
    return { bytes: sourceBytes + this.#readingBytes(tokens, memory), sourceBytes };
  }

  /** What stays on the device of a source that is kept. A prompt's memory has room for `spare` more tokens. */
  keptBytes(source: number, spare: number): number {
    const { encoder, width } = this.shape;
    return encoder ? source * width * this.element : this.#memoryBytes(source + spare);
  }

  attentionBytes(source: number, prefix: number): number {
    const keys = this.shape.encoder ? source : source + prefix;
    return this.passBytes(source, prefix) + 3 * 4 * this.shape.decoder.heads * (prefix + 1) * keys;
  }

  /** A search holds every layer's keys and values, of the source and of each beam, and every step's states. */
  searchBytes(source: number, { beams, maxLength }: Search, { memory }: Limits): Memory {
    const written = beams * maxLength;
    const states = 3 * written * this.shape.width * this.element;
    const stepping = states + this.logitBytes(beams);
    const sourceBytes = this.#memoryBytes(source + written);
    const reading = this.#readingBytes(source, memory);
    // An encoder is done before any keys and values are stored. A prompt's are stored while it is read.
    if (!this.shape.encoder) return { bytes: sourceBytes + Math.max(reading, stepping), sourceBytes };
    return { bytes: Math.max(reading, sourceBytes + stepping + this.#projectionBytes(source)) };
  }

  /** Gives each pass along a path as many of its nodes, and then of its queries, as the limits allow. */
  planPath(
    { path: { row, baseline }, rule: { nodes }, embeddings }: Integration,
    limits: Limits,
  ): Size & { nodesPerPass: number; queriesPerPass: number } {
    const [source, prefix, queries] = [row.source.length, row.prefix.length, row.positions.length];
    const pointBytes = this.#pointBytes(source, prefix, embeddings);
    const room = Math.floor((limits.memory - this.#pathBytes(source)) / pointBytes);
    const points = Math.max(1, Math.min(limits.rows ?? Infinity, room));
    const nodesPerPass = evenly(nodes.length, points);
    // Where a backward pass goes through the whole source, one query's fills a GPU.
    const together = limits.launchBound && !embeddings;
    const queriesPerPass = together ? evenly(queries, Math.floor(points / nodesPerPass)) : 1;

    // A backward pass for each query costs what a forward pass up to it does. Sharing the forward ones adds a third.
    const eachQuery = row.positions.reduce((sum, at) => sum + this.prefixFlop(at + 1, source), 0);
    const decoding = (queriesPerPass > 1 ? 2 : 4 / 3) * eachQuery + this.prefixFlop(prefix, source) / 2;
    const ends = baseline.length > 0 ? 2 : Number(!embeddings);
    const readings = ends + (embeddings ? nodes.length * (1 + queries) : 0);
    const opening = baseline.findIndex((id, at) => id !== row.source[at]);
    return {
      nodesPerPass,
      queriesPerPass,
      tokens: source,
      bytes: this.#pathBytes(source) + nodesPerPass * queriesPerPass * pointBytes,
      flop:
        readings * this.sourceFlop(source, Math.max(0, opening)) +
        nodes.length * (decoding + 2 * this.logitFlop(queries)),
      passes: nodes.length * (1 + queries),
    };
  }

  /**
   * The same for direct gradients, where one backward pass serves all the queries. Attention takes the source a
   * block at a time, so only its keys and values and the scores themselves grow with its length.
   */
  planDirectPath({ row }: DirectPath, { nodes }: Quadrature, isKept: boolean, limits: Limits): DirectPlan {
    const [source, prefix, queries] = [row.source.length, row.prefix.length + 1, row.positions.length];
    const { decoder } = this.shape;
    // Each layer keeps the weights of the summary's attention to itself, and the layer at work has a few more.
    const ownAttention = (decoder.layers + 4) * decoder.heads * prefix * prefix * 4;
    // The logits are made while all of that is held, and are gone before the backward pass takes a block.
    const held = 1.2 * this.#recordedBytes(decoder, prefix) + ownAttention;
    const logits = (points: number): number =>
      this.logitBytes(Math.min(points * queries, this.gradientChunk(limits)));
    const blockToken = (points: number): number =>
      4 * (points * (3 * decoder.heads + 2) * prefix + this.#keyValueWidth());
    const scores = 4 * prefix * source;
    const passBytes = (points: number, block: number): number =>
      scores + Math.max(scores, points * held + Math.max(logits(points), block * blockToken(points)));

    let points = Math.min(limits.rows ?? Infinity, nodes.length);
    while (points > 1 && passBytes(points, LEAST_TOKENS) > limits.memory) points--;
    const nodesPerPass = evenly(nodes.length, points);
    const room = Math.floor((limits.memory - scores - nodesPerPass * held) / blockToken(nodesPerPass));
    const block = evenly(source, Math.max(LEAST_TOKENS, Math.min(limits.block, room)));

    const sourceBytes = this.#memoryBytes(source);
    const reading = isKept && !this.shape.encoder ? 0 : this.#readingBytes(source, limits.memory);
    // The backward pass makes the attention's scores again, which is one product more than the forward pass's two.
    const point = 2 * (this.prefixFlop(prefix, 1.25 * source) + this.logitFlop(queries));
    return {
      nodesPerPass,
      piece: this.pieceTokens(source, limits.memory),
      block,
      tokens: source + nodesPerPass * prefix,
      bytes: sourceBytes + Math.max(reading, passBytes(nodesPerPass, block)),
      sourceBytes,
      flop: this.sourceFlop(source) - (isKept ? this.keptFlop(source) : 0) + nodes.length * point,
      passes: Number(!isKept) + 2 * nodes.length,
    };
  }

  /** Reading a source, which a decoder-only model does in pieces if it must. */
  #readingBytes(tokens: number, memory: number): number {
    const piece = this.pieceTokens(tokens, memory);
    return piece === tokens ? this.passBytes(tokens, 0) : this.#pieceBytes(piece, tokens);
  }

  /** A piece attends to all the keys so far. A GPU's kernels may want a mask, and a copy of them for each head. */
  #pieceBytes(piece: number, keys: number): number {
    const { decoder } = this.shape;
    const forGpu = this.onGpu ? keys * (piece + 2 * decoder.heads * decoder.headWidth) : 0;
    return (piece * this.#activations(decoder) + forGpu) * this.element;
  }

  /** What one point of a path keeps for the backward passes. */
  #pointBytes(source: number, prefix: number, embeddings: boolean): number {
    const { encoder, decoder } = this.shape;
    if (!encoder) return this.#recordedBytes(decoder, source + prefix) + this.logitBytes(prefix + 1);

    // From the embeddings, each point has keys and values of its own. From the encoder's output, only attention's.
    const reading = embeddings
      ? this.#recordedBytes(encoder, source) + 2 * this.#memoryBytes(source)
      : (3 * decoder.layers + 6) * decoder.heads * prefix * source * 4;
    return 1.3 * this.#recordedBytes(decoder, prefix) + reading + this.logitBytes(Math.sqrt(2 * prefix));
  }

  /** The activations that these tokens keep for a backward pass through a stack. */
  #recordedBytes(stack: Stack, tokens: number): number {
    const numbers = this.#activations(stack) + (stack.gated ? 3 : 1) * stack.inner;
    return (tokens * (stack.layers + 1) * numbers + this.#mask(stack, tokens)) * this.element;
  }

  /** What a path holds however few its points: the keys and values of its two ends, in fp32. */
  #pathBytes(source: number): number {
    return this.passBytes(source, 0) + (2 * this.#memoryBytes(source) * 4) / this.element;
  }

  /** Logits are in fp32, and a softmax keeps a few copies. */
  logitBytes(positions: number): number {
    return 4 * 4 * positions * this.shape.vocabulary;
  }

  /** How many queries' logits to make at once. They come after the layers, and leave room for the states. */
  logitChunk({ logits, memory }: Limits): number {
    return Math.max(1, Math.min(logits, Math.floor(memory / 2 / this.logitBytes(1))));
  }

  /** What it takes to turn the states of so many queries, of each of some predictions, into their numbers. */
  chunkBytes(queries: number, predictions: number, limits: Limits): number {
    const states = predictions * queries * this.shape.width * this.element;
    return states + this.logitBytes(evenly(queries, this.logitChunk(limits)));
  }

  /** The chunk on the way of a gradient, beside all that the layers have kept. */
  gradientChunk(limits: Limits): number {
    return Math.ceil(this.logitChunk(limits) / 4);
  }

  /** The numbers that one token has alive at the fullest moment of a layer. */
  #activations({ heads, headWidth, inner, gated }: Stack): number {
    const { width } = this.shape;
    return 6 * width + Math.max(7 * heads * headWidth, (gated ? 3 : 1.25) * inner);
  }

  /** The numbers in a row's mask. A GPU needs it whole, and pads the row to others that are a little longer. */
  #mask(stack: Stack, tokens: number): number {
    const heads = stack.biased ? stack.heads : Number(stack === this.shape.decoder);
    return this.onGpu ? heads * (1.25 * tokens + 32) ** 2 : 0;
  }

  #keyValueWidth(): number {
    return 2 * this.shape.decoder.keyHeads * this.shape.decoder.headWidth;
  }

  /** The encoder's output, one layer's keys and values, and as much again for the product that makes them. */
  #projectionBytes(source: number): number {
    return source * (this.shape.width + 2 * this.#keyValueWidth()) * this.element;
  }

  #memoryBytes(tokens: number): number {
    return tokens * this.#keyValueWidth() * this.shape.decoder.layers * this.element;
  }
}
