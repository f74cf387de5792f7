/** The folder's list of the data set's rows, which holds every shard and every resumption to the same input. */
import { SumscopeError } from "../base/errors.js";
import { describePlace, type Place } from "../files/place.js";
import type { DataSetRow, NamedInput } from "../input/documents.js";
import { digestOf } from "../store/digest.js";
import { type ListedRow, listedOf } from "../store/folder.js";
import { readLog } from "../store/log.js";

/** A row as this process read it. Places stay out of the folder's list, since files may move. */
export type Seen = ListedRow & { place: Place };

/** Of what the row means, so the same documents in another file or format have the same digests. */
export function documentDigest(document: NamedInput): string {
  return digestOf({ ...document, earlier: undefined });
}

/** Makes a bad row of one whose id is taken. `ids` remembers where each id first stood. */
export function unlessDuplicate(entry: DataSetRow, ids: Map<string, Place>): DataSetRow {
  if (!("document" in entry)) return entry;
  const { position, place, document } = entry;
  const first = ids.get(document.id);
  if (first)
    return {
      position,
      place,
      id: document.id,
      problem: `Duplicate id: ${describePlace(first)} has it already.`,
    };
  ids.set(document.id, place);
  return entry;
}

export interface ListingCheck {
  /** Whether the folder's list, and this process, saw the data set to its end. */
  listedWhole: boolean;
  seenWhole: boolean;
  /** Whether the row at this position was set aside, and so may be mended. */
  failed(position: number): Promise<boolean>;
}

/** The folder's list, with the rows that were mended or that a higher limit adds. Throws at any other change. */
export async function* mergeListing(
  listing: AsyncGenerator<ListedRow>,
  seen: AsyncIterable<Seen>,
  comparison: ListingCheck,
): AsyncGenerator<ListedRow> {
  try {
    let position = 0;
    for await (const { place, ...row } of seen) {
      const next = await listing.next();
      if (next.done) {
        if (comparison.listedWhole)
          throw changed(`it had ${position} rows, and ${describePlace(place)} is new`);
      } else if (
        next.value.digest &&
        next.value.digest !== row.digest &&
        !(await comparison.failed(position))
      ) {
        const was = `"${next.value.id}"`;
        const how =
          row.id && row.id !== next.value.id ? `is "${row.id}", but was ${was}` : `(${was}) differs`;
        throw changed(`${describePlace(place)} ${how}`);
      }
      yield row;
      position++;
    }
    for await (const row of listing) {
      if (comparison.seenWhole)
        throw changed(`it now ends after ${position} rows, before "${row.id ?? position}"`);
      yield row;
    }
  } finally {
    await listing.return(undefined);
  }
}

export function readListing(path: string): AsyncGenerator<ListedRow> {
  return readLog(path, listedOf);
}

function changed(how: string): SumscopeError {
  const remedy = "Give the same data and the same summary and field options, or use a new folder.";
  return new SumscopeError("RUN_MISMATCH", `The input has changed since the run began: ${how}. ${remedy}`);
}
