// The manual's examples run as they are written, and print what the manual says.
import { readFileSync } from "node:fs";
import test from "ava";
import { followPage } from "../support/manual.js";

for (const page of [
  "README.md",
  ...[
    "cite",
    "cluster",
    "commands",
    "explain",
    "families",
    "library",
    "paper",
    "record",
    "review",
    "service",
    "what-if",
  ].map((name) => `docs/${name}.md`),
]) {
  test(page, (t) => followPage(t, readFileSync(page, "utf8")));
}
