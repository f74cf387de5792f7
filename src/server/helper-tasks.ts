/** What a helper thread does. None of it needs a model. A reply comes as text, since that crosses threads at little cost. */
import { toSumscopeError } from "../base/errors.js";
import { pageOf, viewOf } from "../page/html/views.js";
import type { SummaryRecord } from "../record/record.js";
import { Refusal } from "./refusal.js";
import { parseRequest } from "./requests.js";
import { exportRows } from "./rows.js";

export { parseRequest, viewOf };

export function exportReply(body: Uint8Array): Promise<string> {
  const { input, options } = parseRequest("export", body);
  return fromRecord(() => JSON.stringify(exportRows(input as SummaryRecord, options)));
}

export function reportReply(body: Uint8Array): Promise<string> {
  const { input } = parseRequest("report", body);
  return fromRecord(() => pageOf(input as SummaryRecord));
}

/** These replies depend on the client's record alone, so a failure means that it is damaged in a way that no check foresaw. */
async function fromRecord(make: () => string | Promise<string>): Promise<string> {
  try {
    return await make();
  } catch (error) {
    throw error instanceof Refusal ? error : toSumscopeError(error, "INVALID_INPUT", "The record is damaged");
  }
}
