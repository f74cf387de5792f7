/** The three places where a model may be: a folder, the hub, or an exported archive. */
import { createHash } from "node:crypto";
import { createReadStream, existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { z } from "zod";
import { toSumscopeError, firstIssue, SumscopeError } from "../base/errors.js";
import type { StoredTensor } from "../engine/addon.js";
import type { Setup } from "../setup/cache.js";
import { HUB_NAME, HubRepository } from "./hub.js";
import { readPickled, readZipped } from "./weights/pickle.js";
import { readSafetensors } from "./weights/safetensors.js";
import { withZip } from "./weights/zip.js";

/** These count toward a folder's revision only by what they change, since format 1's revisions leave them out. */
const BESIDE_TOKENIZER = [
  "tokenizer_config.json",
  "special_tokens_map.json",
  "added_tokens.json",
  "chat_template.jinja",
];
export const TOKENIZER_FILES = ["tokenizer.json", "vocab.json", "merges.txt", ...BESIDE_TOKENIZER];

/** Marks an archive as one of ours. */
export const ARCHIVE_MARK = { name: "sumscope.json", text: '{"format":1}' };

export interface Store {
  name: string;
  onHub?: boolean;
  has(file: string): Promise<boolean>;
  /** A small file, or undefined if the model lacks it. */
  text(file: string): Promise<string | undefined>;
  tensors(kind: keyof typeof WEIGHT_FILES): Promise<StoredTensor[]>;
  /** The hub's commit. Else it changes whenever the files read so far do, or `beyondFiles`. */
  revision(beyondFiles?: string): Promise<string>;
  /** Throws if a file has been written since it was first read. What was loaded may then not be the revision's. */
  requireUnchanged(): void;
}

export async function openStore(name: string, setup: Setup = {}): Promise<Store> {
  if (existsSync(name)) return statSync(name).isDirectory() ? folderStore(name) : archiveStore(name);
  if (!HUB_NAME.test(name) || /\.(pt|bin|safetensors)$/.test(name)) {
    throw new SumscopeError("MODEL_NOT_FOUND", `There is no model folder or archive at ${name}.`);
  }
  const repository = await HubRepository.open(name, setup);
  const files = looseFiles(name.replace(`@${repository.commit}`, ""), (file) => repository.file(file));
  return {
    ...files,
    onHub: true,
    tensors: async (kind) => (await files.tensors(kind)).map((tensor) => ({ ...tensor, immutable: true })),
    revision: () => Promise.resolve(repository.commit),
    requireUnchanged() {},
  };
}

/** A JSON file of the model, checked against what we need of it. */
export async function readJson<T>(
  store: Pick<Store, "name" | "text">,
  file: string,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  const text = await store.text(file);
  return text === undefined ? undefined : parseJson(store.name, file, text, schema);
}

export function parseJson<T>(model: string, file: string, text: string, schema: z.ZodType<T>): T {
  try {
    const { data, error } = schema.safeParse(JSON.parse(text));
    if (error) throw new Error(firstIssue(error));
    return data;
  } catch (error) {
    throw toSumscopeError(error, "INVALID_MODEL", `Cannot read ${file} of ${model}`);
  }
}

async function reading<T>(what: string, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    throw toSumscopeError(error, "INVALID_MODEL", `Cannot read ${what}`);
  }
}

const WEIGHT_FILES = {
  model: { "model.safetensors": readSafetensors, "pytorch_model.bin": readPickled },
  adapter: { "adapter_model.safetensors": readSafetensors, "adapter_model.bin": readPickled },
};
const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });

function looseFiles(
  name: string,
  locate: (file: string) => Promise<string | undefined>,
): Omit<Store, "revision" | "requireUnchanged"> {
  async function text(file: string): Promise<string | undefined> {
    const path = await locate(file);
    return path && reading(path, async () => new TextDecoder().decode(await readFile(path)));
  }

  async function tensors(kind: keyof typeof WEIGHT_FILES): Promise<StoredTensor[]> {
    for (const [whole, read] of Object.entries(WEIGHT_FILES[kind])) {
      const shards = (await locate(whole))
        ? [whole]
        : Object.values(
            (await readJson({ name, text }, `${whole}.index.json`, indexSchema))?.weight_map ?? {},
          );
      const found: StoredTensor[] = [];
      for (const shard of new Set(shards)) {
        const path = await locate(basename(shard));
        if (!path) throw new SumscopeError("INVALID_MODEL", `${name} lacks ${shard}, which its index names.`);
        found.push(...(await reading(path, () => read(path))));
      }
      if (shards.length > 0) return found;
    }
    throw new SumscopeError(
      "INVALID_MODEL",
      `${name} has neither ${Object.keys(WEIGHT_FILES[kind]).join(" nor ")}.`,
    );
  }

  return { name, text, tensors, has: async (file) => Boolean(await locate(file)) };
}

/** The files that have been read, each as it was when it was first seen. */
class SeenFiles {
  readonly #stamps = new Map<string, string>();

  get paths(): string[] {
    return [...this.#stamps.keys()].sort();
  }

  add(path: string): void {
    if (!this.#stamps.has(path)) this.#stamps.set(path, stampOf(path));
  }

  readonly requireUnchanged = (): void => {
    const changed = this.paths.find((path) => stampOf(path) !== this.#stamps.get(path));
    if (!changed) return;
    const message = `${changed} changed while the model was loading. Open the model again when it is fully saved.`;
    throw new SumscopeError("INVALID_MODEL", message);
  };
}

function stampOf(path: string): string {
  const found = statSync(path, { bigint: true, throwIfNoEntry: false });
  return `${found?.ino} ${found?.size} ${found?.ctimeNs}`;
}

function folderStore(name: string): Store {
  const seen = new SeenFiles();
  function locate(file: string): Promise<string | undefined> {
    const path = [resolve(join(name, file))].find(existsSync);
    if (path && !BESIDE_TOKENIZER.includes(file)) seen.add(path);
    return Promise.resolve(path);
  }
  return {
    ...looseFiles(name, locate),
    revision: (beyondFiles) => digestOfFiles(seen.paths, beyondFiles),
    requireUnchanged: seen.requireUnchanged,
  };
}

/** Only the weights and the text files are taken from an archive. Its code is never run. */
async function archiveStore(name: string): Promise<Store> {
  const [path, seen] = [resolve(name), new SeenFiles()];
  seen.add(path);
  const text = (file: string): Promise<string | undefined> =>
    reading(path, () => withZip(path, async (zip) => (await zip.read(`extra/${file}`))?.toString()));
  if ((await text(ARCHIVE_MARK.name).catch(() => undefined)) !== ARCHIVE_MARK.text) {
    throw new SumscopeError(
      "INVALID_MODEL",
      `${name} is not a whole archive from \`sumscope export-model\`. Name the checkpoint's folder instead, or export it.`,
    );
  }
  return {
    name,
    text,
    has: async (file) => (await text(file)) !== undefined,
    tensors: () => reading(path, () => withZip(path, (zip) => readZipped(path, zip))),
    revision: () => digestOfFiles([path]),
    requireUnchanged: seen.requireUnchanged,
  };
}

export async function digestOfFiles(paths: string[], more = ""): Promise<string> {
  const hash = createHash("sha256");
  for (const path of paths) {
    for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 22 }))
      hash.update(chunk as Buffer);
  }
  return hash.update(more).digest("hex");
}
