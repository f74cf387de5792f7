import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** An empty folder that is removed when the test ends. */
export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "sumscope-"));
  t.teardown(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
