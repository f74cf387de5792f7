// Every link in the manual leads to a file, and to a heading in that file.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "ava";

const MANUAL = readdirSync("docs")
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const proseOf = (page) => readFileSync(page, "utf8").replace(/^```[^]*?^```/gm, "");
const linksIn = (page) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(([, path, anchor]) => ({
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));

/** GitHub drops a heading's punctuation and symbols, and joins its words with hyphens. */
const anchorsIn = (page) =>
  proseOf(page)
    .match(/(?<=^#+ ).+/gm)
    .map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-"),
    );

test("every link works", (t) => {
  const links = ["README.md", "CHANGELOG.md", ...MANUAL].flatMap((page) =>
    linksIn(page).map((link) => ({ page, ...link })),
  );
  t.true(links.length > 100);
  t.deepEqual(
    links.filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsIn(file).includes(anchor))),
    [],
  );
});

test("the manual's index lists every page", (t) => {
  const listed = ["docs/README.md", ...linksIn("docs/README.md").map(({ file }) => file)];
  t.deepEqual(
    MANUAL.filter((page) => !listed.includes(page)),
    [],
  );
});
