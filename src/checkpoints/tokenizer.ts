/** A checkpoint's tokenizer as transformers would load it: tokenizer.json, and what the files beside it change. */
import { z } from "zod";
import { toSumscopeError, SumscopeError } from "../base/errors.js";
import { type AddedToken, Tokenizer, type TokenizerFile } from "../text/tokenizer.js";
import { readJson, type Store } from "./store.js";

// Checking 50,000 entries one by one would slow every start. The tokenizer library does it when it needs them.
const vocabSchema = z.custom<TokenizerFile["model"]["vocab"]>(
  (vocab) => typeof vocab === "object" && vocab !== null,
);
const addedSchema = z.looseObject({ content: z.string(), special: z.boolean().default(false) });
const fileSchema = z.looseObject({
  model: z.looseObject({
    vocab: vocabSchema,
    merges: z.custom<(string | string[])[]>(Array.isArray).optional(),
  }),
  added_tokens: z.array(addedSchema.extend({ id: z.int() })).default([]),
});

const spelling = z.union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)]);
const namedTemplates = z.array(z.object({ name: z.string(), template: z.string() }));
const configSchema = z.looseObject({
  tokenizer_class: z.string().nullish(),
  add_prefix_space: z.boolean().nullish(),
  add_bos_token: z.boolean().nullish(),
  added_tokens_decoder: z.record(z.string(), addedSchema).optional(),
  additional_special_tokens: z.array(spelling).nullish(),
  src_lang: z.string().nullish(),
  tgt_lang: z.string().nullish(),
  chat_template: z
    .union([
      z.string(),
      namedTemplates.transform((all) => all.find(({ name }) => name === "default")?.template),
    ])
    .nullish(),
});
type Config = z.infer<typeof configSchema>;

export interface SavedTokenizer {
  tokenizer: Tokenizer;
  /** What the files beside the vocabulary say that changes any ids. Empty if they say nothing. */
  amendments: string;
}

export async function readTokenizer(store: Store): Promise<SavedTokenizer | undefined> {
  const file = (await readJson(store, "tokenizer.json", fileSchema)) ?? (await readVocabAndMerges(store));
  if (!file) return undefined;
  const config: Config = {
    ...(await readJson(store, "special_tokens_map.json", configSchema)),
    ...(await readJson(store, "tokenizer_config.json", configSchema)),
  };
  const chatTemplate = (await store.text("chat_template.jinja")) ?? config.chat_template ?? undefined;
  const roles = rolesOf(config);

  const known = new Set(file.added_tokens.map(({ id }) => id));
  const more = (await addedBeside(store, config)).filter(({ id }) => !known.has(id));
  const named = [...Object.values(roles), ...(config.additional_special_tokens ?? [])];
  // A token that a chat template writes steers the model, whether or not it is marked as special.
  const isControl = ({ content, special }: AddedToken): boolean =>
    special || named.includes(content) || (/\S/.test(content) && Boolean(chatTemplate?.includes(content)));
  // So does the one that closes a block which the template opens.
  const closesBlock = (token: AddedToken): boolean =>
    /^[<[]\//.test(token.content) && isControl({ ...token, content: token.content.replace("/", "") });
  const sentinels = sentinelsIn(file.model.vocab);
  const others = [...file.added_tokens, ...more].filter(({ id }) => !sentinels.some((own) => own.id === id));
  const added = [...others, ...sentinels].map((token) => ({
    ...token,
    special: isControl(token) || closesBlock(token),
  }));

  const splitter = Object(file.pre_tokenizer) as { type?: string; add_prefix_space?: boolean };
  const add_prefix_space = config.add_prefix_space ?? splitter.add_prefix_space;
  const respaced = splitter.type === "ByteLevel" && add_prefix_space !== splitter.add_prefix_space;
  const settings = {
    roles,
    className: config.tokenizer_class ?? undefined,
    chatTemplate,
    sourceLanguage: config.src_lang ?? undefined,
    targetLanguage: config.tgt_lang ?? undefined,
    leading: config.add_bos_token
      ? [roles.bos_token]
      : config.add_bos_token === false
        ? []
        : leadingOf(file.post_processor),
  };
  const whole = {
    ...file,
    added_tokens: added,
    ...(respaced && { pre_tokenizer: { ...splitter, add_prefix_space } }),
  };
  const ordinary = more.filter((token) => !isControl(token)).map(({ content }) => content);
  const amendments = [chatTemplate, config.src_lang, config.tgt_lang, respaced && "respaced", ...ordinary];
  try {
    return { tokenizer: new Tokenizer(whole, settings), amendments: amendments.filter(Boolean).join("\n") };
  } catch (error) {
    throw toSumscopeError(error, "INVALID_MODEL", `Cannot use the tokenizer of ${store.name}`);
  }
}

export async function lacksTokenizer(store: Store): Promise<never> {
  const { name } = store;
  let message = `${name} has no tokenizer.json, nor vocab.json and merges.txt. Use --tokenizer to name a model that has tokenizer files.`;
  for (const file of ["spiece.model", "sentencepiece.bpe.model", "tokenizer.model"]) {
    if (!(await store.has(file))) continue;
    const convert = `from transformers import AutoTokenizer as T; T.from_pretrained('${name}').save_pretrained('tokenizer')`;
    message = `${name} has its tokenizer only as ${file}. Run python -c "${convert}", then give --tokenizer tokenizer.`;
  }
  throw new SumscopeError("INVALID_MODEL", message);
}

/** The older files of a byte-level BPE. */
async function readVocabAndMerges(store: Store): Promise<z.infer<typeof fileSchema> | undefined> {
  const vocab = await readJson(
    store,
    "vocab.json",
    z.custom<Record<string, number>>((vocab) => vocab instanceof Object),
  );
  const merges = (await store.text("merges.txt"))
    ?.split(/\r?\n/)
    .filter((line) => line && !line.startsWith("#version"));
  if (!vocab || !merges) return undefined;
  // No merge can yield an entry such as <mask>, so it is a control token.
  const controls = Object.keys(vocab).filter((entry) => /^<.*\w.*>$/.test(entry));
  return {
    model: { type: "BPE", vocab, merges },
    pre_tokenizer: { type: "ByteLevel", add_prefix_space: false, trim_offsets: false },
    added_tokens: controls.map((content) => ({ id: vocab[content], content, special: true })),
  };
}

/** mT5 keeps its sentinels as the last of its ordinary pieces, though they are control tokens. */
function sentinelsIn(vocab: TokenizerFile["model"]["vocab"]): AddedToken[] {
  if (!Array.isArray(vocab)) return [];
  const first = vocab.findLastIndex(([piece]) => !piece.startsWith("▁<extra_id_")) + 1;
  return vocab.slice(first).map(([content], i) => ({ id: first + i, content, special: true }));
}

async function addedBeside(store: Store, config: Config): Promise<AddedToken[]> {
  if (config.added_tokens_decoder) {
    return Object.entries(config.added_tokens_decoder).map(([id, token]) => ({ ...token, id: Number(id) }));
  }
  const older = await readJson(store, "added_tokens.json", z.record(z.string(), z.int()));
  return Object.entries(older ?? {}).map(([content, id]) => ({ id, content, special: false }));
}

function rolesOf(config: Config): Record<string, string> {
  const entries = Object.entries(config).map(([role, value]) => [role, spelling.safeParse(value).data]);
  return Object.fromEntries(entries.filter(([role, value]) => role!.endsWith("_token") && value)) as Record<
    string,
    string
  >;
}

/** The tokens that a post-processor's template has before the text. */
function leadingOf(processor: unknown): string[] {
  const { processors, single = [] } = Object(processor) as {
    processors?: unknown[];
    single?: { SpecialToken?: { id: string } }[];
  };
  if (processors) return processors.flatMap(leadingOf);
  const text = single.findIndex((piece) => !piece.SpecialToken);
  return single.slice(0, text).map((piece) => piece.SpecialToken!.id);
}
