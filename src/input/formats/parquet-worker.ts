/** Answers each message with the next row group of a Parquet file, and then with null. */
import { on } from "node:events";
import { parentPort, workerData } from "node:worker_threads";
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";

const port = parentPort!;
const requests = on(port, "message");
const file = await asyncBufferFromFile(workerData as string);
const metadata = await parquetMetadataAsync(file);
let rowEnd = 0;
for (const group of metadata.row_groups) {
  await requests.next();
  const range = { rowStart: rowEnd, rowEnd: (rowEnd += Number(group.num_rows)) };
  port.postMessage(await parquetReadObjects({ file, metadata, compressors, ...range }));
}
await requests.next();
port.postMessage(null);
