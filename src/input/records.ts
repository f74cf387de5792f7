/** Rows of a data set that turn out to be records of an earlier analysis. */
import { messageOf } from "../base/errors.js";
import type { SummaryRecord } from "../record/record.js";
import { recordOf } from "../store/records.js";
import { RowFault } from "./fields.js";
import type { Fields } from "./formats/row.js";

export function looksLikeRecord(fields: Fields): boolean {
  return typeof fields.format === "number" && "settings" in fields && "decisions" in fields;
}

export function recordIn(fields: Fields): SummaryRecord {
  try {
    return recordOf(fields);
  } catch (error) {
    throw new RowFault(messageOf(error), true);
  }
}
