/** Files from the Hugging Face hub, kept in the Python client's cache layout so that none is fetched twice. */
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, stat, symlink, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Response } from "undici";
import { aborted, toSumscopeError, messageOf, SumscopeError } from "../base/errors.js";
import { withLock } from "../files/lock.js";
import type { ModelIdentity } from "../record/record.js";
import { type Setup, userCache } from "../setup/cache.js";
import { isPrivate, isUnreachable, request, withRetries } from "./http.js";

/** A path from the environment. As in the Python client, `~` is the home folder. */
const pathIn = (name: string): string | undefined => process.env[name]?.replace(/^~(?=\/|$)/, homedir());
const home = (): string => pathIn("HF_HOME") || join(userCache(), "huggingface");
const endpoint = (): string => (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "");
const isOn = (name: string): boolean => /^(1|on|yes|true)$/i.test(process.env[name] ?? "");
const isOffline = (): boolean => isOn("HF_HUB_OFFLINE") || isOn("TRANSFORMERS_OFFLINE");

export const hubCache = (): string =>
  pathIn("HF_HUB_CACHE") || pathIn("HUGGINGFACE_HUB_CACHE") || join(home(), "hub");

/** `owner/name`, with an optional `@revision`. */
export const HUB_NAME = /^((?:\w[\w.-]*\/)?\w[\w.-]*)(?:@(\w[\w.-]*(?:\/\w[\w.-]*)*))?$/;
const COMMIT = /^[0-9a-f]{40}$/;

/** The name that opens a record's model again: at its commit, if it came from the hub. */
export function referenceTo({ name, revision }: ModelIdentity): string {
  const onHub = COMMIT.test(revision) && HUB_NAME.exec(name);
  return onHub ? `${onHub[1]}@${revision}` : name;
}

const readTrimmed = (path: string): Promise<string | undefined> =>
  readFile(path, "utf8").then(
    (text) => text.trim(),
    () => undefined,
  );

/** How long the hub has to answer, in seconds: where the cache can serve instead, and where it cannot. */
const secondsIn = (name: string): number => Number(process.env[name]) || 0;
const cachedLookupTimeout = (): number => secondsIn("HF_HUB_ETAG_TIMEOUT") || 3;
const requestTimeout = (name: string): number => Math.max(secondsIn(name), 30);

const UNCOMPRESSED = { "accept-encoding": "identity" };

interface Remote {
  commit: string;
  /** Git's SHA-1 of a small file, or the SHA-256 of a large one. */
  etag: string;
  size: number;
}

/** One commit of one model. */
export class HubRepository {
  commit = "";
  readonly #folder: string;
  #headers: Record<string, string> = { ...UNCOMPRESSED };
  #online = !isOffline();
  /** Why the user's token is not sent, if it is not. */
  #withheld = "";

  private constructor(
    private readonly name: string,
    private readonly setup: Setup,
  ) {
    this.#folder = join(hubCache(), `models--${name.replace("/", "--")}`);
  }

  /** Asks the hub which commit is current. Where it cannot say, the cached one serves. */
  static async open(reference: string, setup: Setup): Promise<HubRepository> {
    const [, name, revision = "main"] = HUB_NAME.exec(reference) ?? [];
    const repository = new HubRepository(name, setup);
    await repository.#authorize();
    if (setup.offline) repository.#online = false;
    repository.commit = COMMIT.test(revision) ? revision : await repository.#commitOf(revision);
    return repository;
  }

  /** The file's path in the cache, or undefined if the model has no such file. */
  async file(file: string): Promise<string | undefined> {
    const path = join(this.#folder, "snapshots", this.commit, file);
    if (existsSync(path)) return path;
    if (existsSync(this.#absence(this.commit, file)) || !this.#online) return undefined;
    try {
      const remote = await this.#ask(this.commit, file);
      if (!remote) return undefined;
      const blob = join(this.#folder, "blobs", remote.etag);
      const fetchOnce = async (): Promise<void> => {
        if (!existsSync(blob)) await withRetries(() => this.#download(file, remote, blob), this.setup);
        if (existsSync(path)) return;
        await mkdir(dirname(path), { recursive: true });
        await rm(path, { force: true }); // a link whose blob was deleted
        await symlink(join("../../blobs", remote.etag), path);
      };
      await withLock(`${blob}.lock`, fetchOnce, this.setup.signal);
      return path;
    } catch (error) {
      // A hub that is slow or refuses us does not say that a file is missing. With no network, the cache is all.
      if (!isUnreachable(error) || !(await this.#hasWeights())) throw this.#failure(error, file);
      this.#online = false;
      return undefined;
    }
  }

  /** Weights are fetched last, so a snapshot that has them is whole. */
  async #hasWeights(): Promise<boolean> {
    const files = await readdir(join(this.#folder, "snapshots", this.commit)).catch((): string[] => []);
    return files.some((file) => /\.(safetensors|bin)$/.test(file));
  }

  /** The token that `hf auth login` saved was not given for this endpoint, so it travels only in private. */
  async #authorize(): Promise<void> {
    if (isOn("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
      this.#withheld = " No token was sent, since HF_HUB_DISABLE_IMPLICIT_TOKEN is set.";
      return;
    }
    const saved = await readTrimmed(pathIn("HF_TOKEN_PATH") || join(home(), "token"));
    const safe = URL.canParse(endpoint()) && isPrivate(new URL(endpoint()));
    const token = process.env.HF_TOKEN || (safe && saved);
    if (token) this.#headers.authorization = `Bearer ${token}`;
    else if (saved) this.#withheld = " Your saved token was not sent, since HF_ENDPOINT is not https.";
  }

  async #commitOf(revision: string): Promise<string> {
    const ref = join(this.#folder, "refs", revision);
    const cached = await readTrimmed(ref);
    if (!this.#online) {
      if (cached) return cached;
      const remedy = `With a network, run \`sumscope setup --model ${this.name}\`.`;
      throw new SumscopeError(
        "MODEL_NOT_FOUND",
        `${this.name} is neither a folder nor in ${hubCache()}. ${remedy}`,
      );
    }
    try {
      const describe = (file: string): Promise<Remote | undefined> =>
        cached ? this.#describe(revision, file, cachedLookupTimeout()) : this.#ask(revision, file);
      const remote = (await describe("config.json")) ?? (await describe("adapter_config.json"));
      if (!remote) throw this.#notFound(404);
      if (remote.commit !== cached) await remember(ref, remote.commit);
      return remote.commit;
    } catch (error) {
      if (!cached || this.setup.signal?.aborted) throw this.#failure(error, "config.json");
      return cached;
    }
  }

  #absence(commit: string, file: string): string {
    return join(this.#folder, ".no_exist", commit, file);
  }

  #url(revision: string, file: string): string {
    return `${endpoint()}/${this.name}/resolve/${encodeURIComponent(revision)}/${file}`;
  }

  /** Follows the moves of the hub or a mirror, but not that to a file store, which already carries what we need. */
  async #head(first: string, seconds: number): Promise<Response> {
    const { signal } = this.setup;
    for (let [url, moves] = [new URL(first), 0]; ; moves++) {
      // The token is for the endpoint alone.
      const headers = url.origin === new URL(first).origin ? this.#headers : UNCOMPRESSED;
      const response = await request(url, { method: "HEAD", redirect: "manual", headers, signal, seconds });
      const location = response.headers.get("location");
      const toStore = response.headers.has("x-repo-commit") && !/^\/[^/]/.test(location ?? "");
      if (!location || toStore || moves === 5) return response;
      url = new URL(location, url);
    }
  }

  /** For an answer that the cache cannot stand in for. */
  #ask(revision: string, file: string): Promise<Remote | undefined> {
    return withRetries(
      () => this.#describe(revision, file, requestTimeout("HF_HUB_ETAG_TIMEOUT")),
      this.setup,
    );
  }

  async #describe(revision: string, file: string, seconds: number): Promise<Remote | undefined> {
    const response = await this.#head(this.#url(revision, file), seconds);
    const { status, headers } = response;
    const [commit, code] = [headers.get("x-repo-commit") ?? "", headers.get("x-error-code") ?? ""];
    if (status === 401 && this.#headers.authorization) {
      // The hub refuses an expired token even for a public model, which needs none.
      this.#headers = { ...UNCOMPRESSED };
      this.#withheld = " The hub refused your token, which may have expired.";
      return this.#describe(revision, file, seconds);
    }
    if (status === 401 || status === 403 || (status === 404 && /^(Repo|Revision)NotFound$/.test(code)))
      throw this.#notFound(status, code, headers.get("x-error-message"));
    if (status === 404) {
      // Only the hub's word that a commit lacks a file holds for good.
      if (code === "EntryNotFound" && COMMIT.test(commit)) await remember(this.#absence(commit, file), "");
      return undefined;
    }
    const etag = /[0-9a-f]{40,64}/.exec(headers.get("x-linked-etag") ?? headers.get("etag") ?? "")?.[0];
    if (status >= 400) throw refusalIn(response);
    if (!etag || !COMMIT.test(commit)) throw new Error("the answer lacks a commit or a checksum");
    return { commit, etag, size: Number(headers.get("x-linked-size") ?? headers.get("content-length")) };
  }

  /** Continues where an earlier attempt stopped. The blob gets its name only once its checksum is right. */
  async #download(file: string, { etag, size }: Remote, blob: string): Promise<void> {
    const partial = `${blob}.partial`;
    const { report, signal } = this.setup;
    const kept = existsSync(partial) ? (await stat(partial)).size : 0;
    const range: Record<string, string> = kept > 0 && kept < size ? { range: `bytes=${kept}-` } : {};
    const response = await request(this.#url(this.commit, file), {
      headers: { ...this.#headers, ...range },
      signal,
      seconds: requestTimeout("HF_HUB_DOWNLOAD_TIMEOUT"),
    });
    if (!response.ok || !response.body) throw refusalIn(response);

    let done = response.status === 206 ? kept : 0;
    const stage = `downloading ${this.name}/${file}`;
    const output = createWriteStream(partial, { flags: done > 0 ? "a" : "w", flush: true });
    await pipeline(
      response.body,
      async function* (chunks: AsyncIterable<Uint8Array>) {
        for await (const chunk of chunks) {
          done += chunk.length;
          report?.(stage, done, size);
          yield chunk;
        }
      },
      output,
    );

    const hash = etag.length === 64 ? createHash("sha256") : createHash("sha1").update(`blob ${done}\0`);
    await pipeline(createReadStream(partial), hash);
    if ((hash.read() as Buffer).toString("hex") === etag) return rename(partial, blob);
    await rm(partial);
    throw new Error(`the ${done} bytes that arrived do not have the file's checksum`);
  }

  #notFound(status: number, code?: string, said?: string | null): SumscopeError {
    const answer = said ? `${status}: ${said}` : status;
    const message =
      code === "GatedRepo"
        ? `${this.name} is gated (${answer}). Accept its terms at ${endpoint()}/${this.name}, then set HF_TOKEN to a token of that account.`
        : `${this.name} is not a folder, and the hub does not offer it (${answer}). Check the name; for a private model, set HF_TOKEN.`;
    return new SumscopeError("MODEL_NOT_FOUND", message + this.#withheld);
  }

  #failure(error: unknown, file: string): SumscopeError {
    if (this.setup.signal?.aborted) return aborted(this.setup.signal);
    if (error instanceof SumscopeError) return error;
    const cause = messageOf((error as Error).cause ?? error);
    return toSumscopeError(
      `${cause}. Run the same command to try again, or set HF_HUB_OFFLINE=1 to use only the cached files.`,
      "DOWNLOAD_FAILED",
      `Cannot fetch ${file} of ${this.name}`,
    );
  }
}

function refusalIn({ status, headers }: Response): Error {
  const said = headers.get("x-error-message");
  return new Error(`the hub answered ${status}${said ? ` (${said})` : ""}`);
}

/** Notes something that saves a later request. A cache that is read-only does without. */
async function remember(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true })
    .then(() => writeFile(path, text))
    .catch(() => {});
}
