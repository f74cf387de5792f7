/** The report's view of a document, with the controls that need a model. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Article } from "../html/live.js";
import { tokenLabel } from "../report/characters.js";
import { RequesterContext, RequestButton, decisionsOf } from "../report/document/asking.js";
import type { Choice } from "../report/document/choice.js";
import { type Controls, DocumentView } from "../report/document/view.js";
import { amendRoute, type Route } from "../report/route.js";
import { Editor, SentenceSwitch } from "./editor.js";
import type { ArticleSession } from "./session.js";
import type { WorkHistory } from "./work.js";

interface Props {
  session: ArticleSession;
  history: WorkHistory;
  route: Route;
  methods: string[];
  onExplain: (article: Article) => void;
}

export function Explanation({ session, history, route, methods, onExplain }: Props): JSX.Element {
  const [editing, setEditing] = useState(false);
  const { shown, article, trial } = session;
  if (!shown) return <PendingExplanation session={session} />;

  const controls: Controls = {
    switchOf: (sentence) => <SentenceSwitch session={session} history={history} index={sentence} />,
    editor: editing ? <Editor session={session} history={history} /> : undefined,
    forArticle: (
      <p class="tools">
        <button aria-pressed={editing} onClick={() => setEditing(!editing)}>
          Edit the text
        </button>
        {trial ? (
          <button onClick={() => history.change({ edits: [] })}>Undo all changes</button>
        ) : (
          <small class="muted">or switch a sentence off, and see which words move.</small>
        )}
      </p>
    ),
    forSummary: (
      <div class="tools">
        {trial && (
          <>
            {!trial.answer && trial.outdated === undefined && (
              <button onClick={() => session.retryEdits()}>Find what the change does</button>
            )}
            <button onClick={() => session.regenerate()}>Write the summary again</button>
            <button onClick={() => onExplain({ ...article, text: session.edited })}>
              Explain the changed article
            </button>
          </>
        )}
        {!shown.embedded.cited && <RequestButton request={{ cite: true }} label="Find citations" />}
      </div>
    ),
    forChoice: (choice) => <AnotherMethod session={session} choice={choice} methods={methods} />,
  };
  return (
    // The context gets a new value on each render, so that the buttons see which requests are pending.
    <RequesterContext.Provider
      value={{ ask: (request) => session.ask(request), awaits: (request) => session.awaits(request) }}
    >
      {Array.from(session.warnings.values(), (warning) => (
        <p class="missing">{warning}</p>
      ))}
      {session.strayEdits.map(({ text }) => (
        <p class="missing">
          This model splits the article into different sentences, so this edit is not applied:{" "}
          <bdi>{text}</bdi>
        </p>
      ))}
      <DocumentView {...shown} trial={trial} route={route} controls={controls} />
    </RequesterContext.Provider>
  );
}

function AnotherMethod(props: { session: ArticleSession; choice: Choice; methods: string[] }): JSX.Element {
  const { session, choice, methods } = props;
  const [method, setMethod] = useState("integrated-gradients");
  function ask(): void {
    session.ask({ methods: [method], decisions: decisionsOf(choice) });
    const sum = choice.noun === "word" ? "word" : undefined;
    amendRoute({ method, decision: String(choice.point.index), sum, sentence: undefined, check: undefined });
  }
  return (
    <p class="tools">
      <button onClick={ask}>
        Score “<bdi>{tokenLabel(choice.point.summary.text, choice)}</bdi>” by
      </button>
      <select
        aria-label="Method"
        value={method}
        onChange={({ currentTarget }) => setMethod(currentTarget.value)}
      >
        {methods.map((name) => (
          <option>{name}</option>
        ))}
      </select>
    </p>
  );
}

/**
 * Shows the summary, which arrives some seconds before its modes, in the position that it keeps afterwards.
 */
function PendingExplanation({ session }: { session: ArticleSession }): JSX.Element {
  const { article, summary } = session;
  const given = article.summary?.trim() || undefined;
  return (
    <div class="reader">
      <section class="card summary-card" aria-label="Summary">
        <h2>{given === undefined ? "The model's summary" : "Supplied summary"}</h2>
        <p class={summary ? "summary" : "summary muted"} dir="auto">
          {summary ?? given ?? "Not written yet."}
        </p>
        {!session.isExplaining && <button onClick={() => session.resume()}>Explain again</button>}
      </section>
      <section class="card article-card" aria-label="Article">
        <h2>Article</h2>
        <p class="article plain scroll" dir="auto" tabIndex={0}>
          {article.text}
        </p>
      </section>
    </div>
  );
}
