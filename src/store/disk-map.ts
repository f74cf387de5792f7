import { createHash, randomUUID } from "node:crypto";
import { type FileHandle, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { coded } from "../errors.js";

// An entry: 16 bytes of the key's hash, the offset of the bucket's entry before it, and the value's length.
const HEADER = 24;

/**
 * A map of strings whose memory is the same however many it holds: only each bucket's last entry is known in
 * memory, and entries chain backwards through a temporary file.
 */
export class DiskMap {
  private readonly lastEntries: Float64Array;
  private size = 1; // so that offset 0 can end a chain

  private constructor(
    private readonly file: FileHandle,
    buckets: number,
  ) {
    this.lastEntries = new Float64Array(buckets);
  }

  static async create(buckets = 2 ** 18): Promise<DiskMap> {
    const path = join(tmpdir(), `sumscope-${randomUUID()}`);
    const file = await open(path, "wx+").catch(failed);
    // Without a name, the file goes when the process does, however that ends.
    await rm(path);
    return new DiskMap(file, buckets);
  }

  async get(key: string): Promise<string | undefined> {
    const [hash, bucket] = this.locate(key);
    for (let offset = this.lastEntries[bucket]; offset > 0;) {
      const header = await this.read(offset, HEADER);
      if (hash.equals(header.subarray(0, 16))) {
        return (await this.read(offset + HEADER, header.readUInt16LE(22))).toString();
      }
      offset = header.readUIntLE(16, 6);
    }
    return undefined;
  }

  /** Calls must not overlap. A value has at most 65,535 bytes. */
  async set(key: string, value = ""): Promise<void> {
    const [hash, bucket] = this.locate(key);
    const entry = Buffer.concat([hash, Buffer.alloc(8), Buffer.from(value)]);
    entry.writeUIntLE(this.lastEntries[bucket], 16, 6);
    entry.writeUInt16LE(entry.length - HEADER, 22);
    const { bytesWritten } = await this.file.write(entry, 0, entry.length, this.size).catch(failed);
    if (bytesWritten < entry.length) failed("The disk is full.");
    this.lastEntries[bucket] = this.size;
    this.size += entry.length;
  }

  async has(key: string): Promise<boolean> {
    return (await this.get(key)) !== undefined;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.file.close();
  }

  private locate(key: string): [hash: Buffer, bucket: number] {
    const hash = createHash("sha256").update(key, "utf16le").digest().subarray(0, 16);
    return [hash, hash.readUInt32LE() % this.lastEntries.length];
  }

  private async read(offset: number, length: number): Promise<Buffer> {
    return (await this.file.read(Buffer.alloc(length), 0, length, offset)).buffer;
  }
}

function failed(error: unknown): never {
  throw coded(error, "WRITE_FAILED", `Cannot write to ${tmpdir()} (TMPDIR names another folder)`);
}
