/** Answers with a Parquet file's column names, then with the columns asked for of a few rows at a time, then with null. */
import { on } from "node:events";
import { open } from "node:fs/promises";
import { parentPort, workerData } from "node:worker_threads";
import {
  type AsyncBuffer,
  cachedAsyncBuffer,
  parquetMetadataAsync,
  parquetReadObjects,
  parquetSchema,
  type RowGroup,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";

const BATCH_BYTES = 2 ** 25;

const handle = await open(workerData as string);
const { size } = await handle.stat();
/** The library's own reader holds what it reads three times over, and a column may have a gigabyte. */
const file: AsyncBuffer = {
  byteLength: size,
  async slice(start, end = size) {
    const bytes = new Uint8Array(Math.min(end, size) - start);
    for (let done = 0, read = 1; done < bytes.length && read > 0; done += read)
      read = (await handle.read(bytes, done, Math.min(2 ** 30, bytes.length - done), start + done)).bytesRead;
    return bytes.buffer;
  },
};

/** A nested column can only be decoded whole. In any other, the pages of earlier rows are skipped. */
function rowsInBatch({ columns: chunks, num_rows }: RowGroup, columns: string[]): number {
  const read = chunks
    .map(({ meta_data }) => meta_data!)
    .filter(({ path_in_schema }) => columns.includes(path_in_schema[0]));
  if (read.some(({ path_in_schema }) => path_in_schema.length > 1)) return Infinity;
  const bytes = read.reduce((sum, { total_uncompressed_size }) => sum + Number(total_uncompressed_size), 0);
  return Math.min(50_000, Math.ceil((Number(num_rows) * BATCH_BYTES) / bytes));
}

const port = parentPort!;
const requests = on(port, "message");
const metadata = await parquetMetadataAsync(file);
await requests.next();
port.postMessage(parquetSchema(metadata).children.map(({ element }) => element.name));
const [columns] = (await requests.next()).value as [string[]];

let rowEnd = 0;
for (const group of metadata.row_groups) {
  const groupEnd = rowEnd + Number(group.num_rows);
  const options = { file: cachedAsyncBuffer(file, { minSize: 0 }), metadata, compressors, columns };
  while (rowEnd < groupEnd) {
    const rowStart = rowEnd;
    rowEnd = Math.min(groupEnd, rowStart + rowsInBatch(group, columns));
    port.postMessage(await parquetReadObjects({ ...options, rowStart, rowEnd }));
    await requests.next();
  }
}
await handle.close();
port.postMessage(null);
