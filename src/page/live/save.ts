import type { Contents } from "../html/contents.js";
import { type Bundle, reportMarkup } from "../html/markup.js";
import { download } from "../report/document/downloads.js";
import { pack } from "../report/packing.js";
import { href, type Route } from "../report/route.js";
import type { ArticleSession } from "./session.js";

/** Saves the current view as an offline report, which opens with the same word selected. */
export async function savePage(
  bundle: Bundle,
  { article, shown, trial }: ArticleSession,
  route: Route,
): Promise<void> {
  const { run, embedded } = shown!;
  const testedTokens = embedded.decisions.filter(({ methods }) =>
    methods.some(({ curves }) => curves),
  ).length;
  // The address may name a method whose scores were cancelled, or have not arrived.
  const method =
    route.method === "" || run.settings.methods.includes(route.method!) ? route.method : undefined;
  const contents: Contents = { runs: [{ ...run, testedTokens }], opensAt: href({ ...route, method }) };
  const settled = trial?.outdated ? { changes: trial.changes } : trial;
  const articles = [{ run: 0, document: 0, packed: await pack({ ...embedded, trial: settled }) }];
  download(`${article.id}.html`, [...reportMarkup(bundle, await pack(contents), articles)], "text/html");
}
