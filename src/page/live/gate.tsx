/** Connects to the server, and connects again whenever the server asks for a token or has other models. */
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Start } from "../html/live.js";
import { LiveApp } from "./app.js";
import { connect, onOutdated, type RequestError, setToken } from "./client.js";

export function ConnectionGate(): JSX.Element {
  const [start, setStart] = useState<Start>();
  const [failure, setFailure] = useState<RequestError>();
  async function reconnect(): Promise<void> {
    try {
      setStart(await connect());
      setFailure(undefined);
    } catch (error) {
      setFailure(error as RequestError);
    }
  }
  useEffect(() => {
    onOutdated(() => void reconnect());
    void reconnect();
  }, []);

  // The app stays below the form, so that nothing on it is lost.
  return (
    <>
      {failure && <ConnectionForm failure={failure} onRetry={reconnect} />}
      {start ? <LiveApp start={start} /> : !failure && <p class="waiting">Opening the page…</p>}
    </>
  );
}

function ConnectionForm({
  failure,
  onRetry,
}: {
  failure: RequestError;
  onRetry: () => Promise<void>;
}): JSX.Element {
  const [tried, setTried] = useState(false);
  const needsToken = failure.code === "NO_TOKEN";
  useEffect(() => document.querySelector<HTMLElement>(".gate input")?.focus(), [needsToken]);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const token = new FormData(event.target as HTMLFormElement).get("token");
    if (typeof token === "string") setToken(token.trim());
    void onRetry().then(() => setTried(true));
  }
  return (
    <form class="card gate" onSubmit={submit}>
      <h1>sumscope</h1>
      {needsToken && (
        <label>
          The server's token, from its <code>SUMSCOPE_TOKEN</code>
          <input name="token" type="password" autocomplete="off" pattern="\s*[!-~]+\s*" required />
        </label>
      )}
      <p role="alert">{needsToken ? tried && "That is not its token." : failure.message}</p>
      <button class="primary">{needsToken ? "Open" : "Try again"}</button>
    </form>
  );
}
