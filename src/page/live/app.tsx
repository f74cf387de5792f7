/** The live page's root component, which switches between the input form and the explanation. */
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Article, Start } from "../html/live.js";
import { Notices } from "../report/parts.js";
import { ProvenancePanel } from "../report/provenance.js";
import { href, useRoute } from "../report/route.js";
import { ThemeSwitch } from "../report/theme.js";
import { ArticleForm, PICK } from "./article-form.js";
import { Explanation } from "./explanation.js";
import { useChanges } from "./observable-state.js";
import { savePage } from "./save.js";
import { ArticleSession } from "./session.js";
import { Status } from "./status.js";
import { PageTasks } from "./tasks.js";
import { WorkHistory } from "./work.js";

export function LiveApp({ start }: { start: Start }): JSX.Element {
  const route = useRoute();
  const [tasks, history] = useMemo(() => [new PageTasks(), new WorkHistory()] as const, []);
  const { draft, explained, edits } = history.current;
  // A session's results belong to one input and one set of models. If either changes, a new session computes them again.
  const session = useMemo(() => {
    tasks.dropAll();
    return explained && new ArticleSession(explained, tasks, start.settings.probing !== false);
  }, [JSON.stringify(explained), start.setup]);
  useChanges(tasks);
  useChanges(history);
  useChanges(session);
  useLayoutEffect(() => session?.applyEdits(edits), [session, edits]);
  const shownSession = route.document === undefined ? undefined : session;
  useLayoutEffect(() => scrollTo(0, 0), [shownSession]);
  const firstSetup = useRef(start.setup);

  function explain(article: Article): void {
    const isNew = JSON.stringify(article) !== JSON.stringify(explained);
    if (isNew) history.change({ draft: article, explained: article, edits: [] });
    else session?.resume();
    location.assign(href({ document: article.id, method: undefined }));
  }

  const notices = [
    start.setup !== firstSetup.current &&
      `The server was restarted with other models or settings. All results now come from ${start.settings.model.name}.`,
    shownSession &&
      JSON.stringify(draft) !== JSON.stringify(explained) &&
      "You have changed the input. These results are for the input as it was when you pressed Explain.",
    !shownSession &&
      start.isLocked &&
      "To pick from the server's own articles, open the link that it printed when it started.",
  ];
  return (
    <>
      <header class="masthead">
        <span class="wordmark">sumscope</span>
        <nav class="tabs" aria-label="Views">
          <a href={href({})} aria-current={shownSession ? undefined : "page"}>
            Input
          </a>
          {session && (
            <a href={href({ document: session.article.id })} aria-current={shownSession && "page"}>
              Result
            </a>
          )}
        </nav>
        <span class="about muted">
          <bdi>{start.settings.model.name}</bdi>
        </span>
        <span class="steps">
          <button disabled={!history.canMove(-1)} onClick={() => history.move(-1)}>
            Undo
          </button>
          <button disabled={!history.canMove(1)} onClick={() => history.move(1)}>
            Redo
          </button>
          {shownSession?.shown && (
            <button onClick={() => void savePage(start.bundle, shownSession, route)}>Save page</button>
          )}
        </span>
        <ThemeSwitch />
      </header>
      <main>
        <Notices notices={notices} />
        {shownSession ? (
          <Explanation
            session={shownSession}
            history={history}
            route={route}
            methods={start.methods}
            onExplain={explain}
          />
        ) : (
          <ArticleForm offered={start.articles} history={history} tasks={tasks} onExplain={explain} />
        )}
      </main>
      <Status tasks={tasks} only={shownSession ? undefined : PICK} />
      {shownSession?.shown && <ProvenancePanel run={shownSession.shown.summary.run} />}
    </>
  );
}
