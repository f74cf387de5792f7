/** The live page's root component, which switches between the input form and the explanation. */
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Article, Start } from "../html/live.js";
import { ProvenancePanel } from "../report/provenance.js";
import { href, useRoute } from "../report/route.js";
import { ThemeSwitch } from "../report/theme.js";
import { ArticleForm, useDraft } from "./article-form.js";
import { Explanation } from "./explanation.js";
import { useChanges } from "./observable-state.js";
import { savePage } from "./save.js";
import { ArticleSession } from "./session.js";
import { Status } from "./status.js";
import { PageTasks } from "./tasks.js";

export function LiveApp({ start }: { start: Start }): JSX.Element {
  const route = useRoute();
  const tasks = useMemo(() => new PageTasks(), []);
  const [draft, setDraft] = useDraft();
  const [session, setStudy] = useState<ArticleSession>();
  useChanges(tasks);
  useChanges(session);
  const activeSession = route.document === undefined ? undefined : session;
  useLayoutEffect(() => scrollTo(0, 0), [activeSession]);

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
          <a href={href({})} aria-current={activeSession ? undefined : "page"}>
            Input
          </a>
          {session && (
            <a href={href({ document: session.article.id })} aria-current={activeSession && "page"}>
              Result
            </a>
          )}
        </nav>
        <span class="about muted">
          <bdi>{start.settings.model.name}</bdi>
        </span>
        {activeSession?.shown && (
          <button onClick={() => void savePage(start.bundle, activeSession, route)}>Save page</button>
        )}
        <ThemeSwitch />
      </header>
      <main>
        {start.isLocked && !activeSession && (
          <p class="missing">
            To pick from the server's own articles, open the link that it printed when it started.
          </p>
        )}
        {activeSession ? (
          <Explanation session={activeSession} route={route} methods={start.methods} onExplain={explain} />
        ) : (
          <ArticleForm
            offered={start.articles}
            draft={draft}
            tasks={tasks}
            onChange={setDraft}
            onExplain={explain}
          />
        )}
      </main>
      <Status tasks={tasks} />
      {activeSession?.shown && <ProvenancePanel run={activeSession.shown.summary.run} />}
    </>
  );
}
