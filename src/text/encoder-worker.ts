/** The other side of encoder.ts. */
import { Tokenizer } from "tokenizers";
import type { Encoding, Request, Vocabulary } from "./encoder.js";

interface Loaded {
  library: Tokenizer;
  /** From the library's ids to the checkpoint's. */
  ids: Map<number, number>;
}

/** The oldest goes when there are more. It is sent again if it is still in use. */
const MOST_LOADED = 8;
const loaded = new Map<number, Loaded>();

function loadVocabulary({ file, added }: Vocabulary): Loaded {
  const library = Tokenizer.fromString(JSON.stringify(file));
  return { library, ids: new Map(added.map(({ id, content }) => [library.tokenToId(content) ?? id, id])) };
}

export default async function encode({
  encoder,
  vocabulary,
  text,
  most,
}: Request): Promise<Encoding | undefined> {
  if (vocabulary) loaded.set(encoder, loadVocabulary(vocabulary));
  if (loaded.size > MOST_LOADED) loaded.delete(loaded.keys().next().value!);
  if (!loaded.has(encoder)) return;

  const { library, ids } = loaded.get(encoder)!;
  const encoding = await library.encode(text);
  const length = encoding.getLength();
  if (length > most) encoding.truncate(most, 0, "right");
  return {
    length,
    ids: Int32Array.from(encoding.getIds(), (id) => ids.get(id) ?? id),
    offsets: Int32Array.from(encoding.getOffsets().flat()),
  };
}
