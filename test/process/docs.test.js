// The manual's examples run as they are written.
import { readFileSync } from "node:fs";
import test from "ava";
import { followPage } from "../support/manual.js";

for (const page of [
  "README.md",
  ...["cite", "commands", "families", "library", "paper", "review", "what-if"].map(
    (name) => `docs/${name}.md`,
  ),
]) {
  test(page, (t) => followPage(t, readFileSync(page, "utf8")));
}
