/** Connects to the server before the live page is shown, and asks for a token if the server requires one. */
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Start } from "../html/live.js";
import { LiveApp } from "./app.js";
import { type RequestError, get, setToken } from "./client.js";

export function ConnectionGate(): JSX.Element {
  const [outcome, setOutcome] = useState<{ start?: Start; failure?: RequestError }>({});
  const [tried, setTried] = useState(false);
  function connect(): Promise<void> {
    return get<Start>("live/start").then(
      (start) => setOutcome({ start }),
      (failure: RequestError) => setOutcome({ failure }),
    );
  }
  useEffect(() => void connect(), []);

  const { start, failure } = outcome;
  if (start) return <LiveApp start={start} />;
  if (!failure) return <p class="waiting">Opening the page…</p>;
  const needsToken = failure.code === "NO_TOKEN";

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const token = new FormData(event.target as HTMLFormElement).get("token");
    if (typeof token === "string") setToken(token.trim());
    void connect().then(() => setTried(true));
  }
  return (
    <form class="card gate" onSubmit={submit}>
      <h1>sumscope</h1>
      {needsToken && (
        <label>
          The server's token, from its <code>SUMSCOPE_TOKEN</code>
          <input name="token" type="password" autocomplete="off" pattern="\s*[!-~]+\s*" required autofocus />
        </label>
      )}
      <p role="alert">{needsToken ? tried && "That is not its token." : failure.message}</p>
      <button class="primary">{needsToken ? "Open" : "Try again"}</button>
    </form>
  );
}
