import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Article, Start } from "../html/live.js";
import { Provenance } from "../report/provenance.js";
import { href, useRoute } from "../report/route.js";
import { ThemeSwitch } from "../report/theme.js";
import { Compose, useDraft } from "./compose.js";
import { Explanation } from "./explanation.js";
import { savePage } from "./save.js";
import { Status } from "./status.js";
import { ArticleSession } from "./study.js";
import { PageTasks } from "./tasks.js";
import { useChanges } from "./watched.js";

export function LiveApp({ start }: { start: Start }): JSX.Element {
  const route = useRoute();
  const tasks = useMemo(() => new PageTasks(), []);
  const [draft, setDraft] = useDraft();
  const [study, setStudy] = useState<ArticleSession>();
  useChanges(tasks);
  useChanges(study);
  const reading = route.document === undefined ? undefined : study;
  useLayoutEffect(() => scrollTo(0, 0), [reading]);

  function explain(article: Article): void {
    setDraft(article);
    const summary = article.summary?.trim() ? article.summary : undefined;
    setStudy(new ArticleSession({ ...article, summary }, tasks, start.settings.probing !== false));
    location.assign(href({ document: article.id, method: undefined }));
  }

  return (
    <>
      <header class="masthead">
        <span class="wordmark">sumscope</span>
        <nav class="tabs" aria-label="Views">
          <a href={href({})} aria-current={reading ? undefined : "page"}>
            Input
          </a>
          {study && (
            <a href={href({ document: study.article.id })} aria-current={reading && "page"}>
              Result
            </a>
          )}
        </nav>
        <span class="about muted">
          <bdi>{start.settings.model.name}</bdi>
        </span>
        {reading?.shown && (
          <button onClick={() => void savePage(start.bundle, reading, route)}>Save page</button>
        )}
        <ThemeSwitch />
      </header>
      <main>
        {reading ? (
          <Explanation study={reading} route={route} methods={start.methods} onExplain={explain} />
        ) : (
          <Compose
            offered={start.articles}
            draft={draft}
            tasks={tasks}
            onChange={setDraft}
            onExplain={explain}
          />
        )}
      </main>
      <Status tasks={tasks} />
      {reading?.shown && <Provenance run={reading.shown.summary.run} />}
    </>
  );
}
