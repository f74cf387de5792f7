import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import type { Row } from "./row.js";

/** Holds one row group at a time. The hub writes groups of 1,000 rows. */
export async function* parquetRows(path: string): AsyncGenerator<Row> {
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  let item = 0;
  for (const group of metadata.row_groups) {
    const range = { rowStart: item, rowEnd: item + Number(group.num_rows) };
    for (const fields of await parquetReadObjects({ file, metadata, compressors, ...range })) {
      yield { place: { file: path, item: ++item }, fields };
    }
  }
}
