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
  const contents: Contents = { runs: [shown!.run], opensAt: href(route) };
  const settled = trial?.outdated ? { changes: trial.changes } : trial;
  const articles = [{ run: 0, document: 0, packed: await pack({ ...shown!.embedded, trial: settled }) }];
  download(`${article.id}.html`, [...reportMarkup(bundle, await pack(contents), articles)], "text/html");
}
