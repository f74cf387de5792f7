import { buffer } from "node:stream/consumers";
import yauzl from "yauzl";

const MAX_READ_BYTES = 2 ** 27;

/** A zip as torch writes it: everything under one folder, which names here leave out. */
export interface TorchZip {
  read(name: string): Promise<Buffer | undefined>;
  /** Where an entry's bytes lie in the file. */
  locate(name: string): Promise<{ offset: number; bytes: number }>;
}

export async function withZip<T>(path: string, use: (zip: TorchZip) => Promise<T>): Promise<T> {
  const zip = await yauzl.openPromise(path, { autoClose: false });
  try {
    const entries = new Map<string, yauzl.Entry>();
    for await (const entry of zip.eachEntry()) entries.set(entry.fileName.replace(/^[^/]*\//, ""), entry);
    return await use({
      async read(name) {
        const entry = entries.get(name);
        if (entry && entry.uncompressedSize > MAX_READ_BYTES)
          throw new Error(`its ${name} is implausibly large`);
        return entry && buffer(await zip.openReadStreamPromise(entry));
      },
      async locate(name) {
        const entry = entries.get(name);
        if (entry?.compressionMethod !== 0) throw new Error(`its ${name} is missing or compressed`);
        const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
        return { offset: fileDataStart, bytes: entry.uncompressedSize };
      },
    });
  } finally {
    zip.close();
  }
}
