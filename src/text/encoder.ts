/** The tokenizers library, in a worker. Loading a vocabulary and reading tokens out of it would hold up the main thread. */
import { Tinypool } from "tinypool";
import { toSumscopeError } from "../base/errors.js";

export interface Vocabulary {
  /** A tokenizer.json. */
  file: object;
  /** The checkpoint's ids of its added tokens, which the library numbers in its own way. */
  added: { id: number; content: string }[];
}

export interface Request {
  encoder: number;
  /** Sent only if the worker lacks it. */
  vocabulary?: Vocabulary;
  text: string;
  most: number;
}

export interface Encoding {
  /** How many tokens the text has. The rest describes no more than were asked for. */
  length: number;
  ids: Int32Array;
  /** Each token's start and end, in code points. */
  offsets: Int32Array;
}

let worker: Tinypool | undefined;
let encoders = 0;

function ask(request: Request): Promise<Encoding | undefined> {
  worker ??= new Tinypool({
    filename: new URL("encoder-worker.js", import.meta.url).href,
    execArgv: [],
    minThreads: 1,
    maxThreads: 1,
    // The library encodes on libuv's threads, so a long text holds up no other.
    concurrentTasksPerWorker: Infinity,
  });
  return worker.run(request) as Promise<Encoding | undefined>;
}

export class Encoder {
  readonly #number = encoders++;
  #sending?: Promise<unknown>;

  constructor(private readonly vocabulary: () => Vocabulary) {}

  async encode(text: string, most = Infinity): Promise<Encoding> {
    const request = { encoder: this.#number, text: text.toWellFormed(), most };
    for (;;) {
      const encoding = await ask(request);
      if (encoding) return encoding;
      // Hundreds of documents may find it missing together, and one sends it.
      await (this.#sending ??= this.#send());
    }
  }

  async #send(): Promise<void> {
    try {
      await ask({ encoder: this.#number, vocabulary: this.vocabulary(), text: "", most: 0 });
    } catch (error) {
      throw toSumscopeError(error, "INVALID_MODEL", "The model's tokenizer is damaged");
    } finally {
      this.#sending = undefined;
    }
  }
}
