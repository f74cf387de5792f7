/** Answers with a Parquet file's column names, then with the columns asked for of each row group, then with null. */
import { on } from "node:events";
import { parentPort, workerData } from "node:worker_threads";
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects, parquetSchema } from "hyparquet";
import { compressors } from "hyparquet-compressors";

const port = parentPort!;
const requests = on(port, "message");
const file = await asyncBufferFromFile(workerData as string);
const metadata = await parquetMetadataAsync(file);
await requests.next();
port.postMessage(parquetSchema(metadata).children.map(({ element }) => element.name));

let rowEnd = 0;
for (const group of metadata.row_groups) {
  const [columns] = (await requests.next()).value as [string[]];
  const range = { rowStart: rowEnd, rowEnd: (rowEnd += Number(group.num_rows)) };
  port.postMessage(await parquetReadObjects({ file, metadata, compressors, columns, ...range }));
}
await requests.next();
port.postMessage(null);
