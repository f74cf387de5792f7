/** One request's work, from its body to its reply: plain JSON, or a stream of events. */
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { Context } from "hono";
import type { Observers, Progress } from "../analysis/options.js";
import { nextTurn } from "../base/turns.js";
import { Scope } from "../runtime/scope.js";
import { requireAffordable, tflopGuard } from "./affordable.js";
import type { Helper } from "./helper.js";
import { bodyOf } from "./limits.js";
import type { ApiOperation } from "./operations.js";
import { Refusal } from "./refusal.js";
import { type ParsedRequest, parseRequest, SMALL_BODY_BYTES } from "./requests.js";

export interface Environment {
  Bindings: HttpBindings;
  /** `signal` fires when the client has gone. */
  Variables: { signal: AbortSignal };
}

export interface Backend {
  scope: Scope;
  mostTflop: number;
  citeOnly: boolean;
  /** There are two, so that a slow page never holds up the reading of a body. */
  helpers: { reading: Helper; rendering: Helper };
  /** Takes the failures that are not the client's fault. */
  onFault(route: string, failure: Refusal): void;
}

/** `present` makes the reply from the operation's result. */
export async function answer<Result>(
  c: Context<Environment>,
  backend: Backend,
  operation: ApiOperation<Result>,
  present: (result: Result, question: ParsedRequest) => unknown = (result) => result,
): Promise<Response> {
  const { mostTflop, helpers } = backend;
  // A scope of its own has had no warning yet, so every client hears of an uncalibrated judge.
  const scope = new Scope(backend.scope.runtime, { givenWarnings: new Set() });
  const { signal } = c.var;
  const body = await bodyOf(c.env.incoming);
  const question =
    body.length <= SMALL_BODY_BYTES
      ? parseRequest(operation.request, body)
      : await helpers.reading.run("parseRequest", [operation.request, body], signal);
  async function work(observers: Observers): Promise<unknown> {
    const needs = operation.needs({ ...scope.runtime.options, ...question.options });
    await scope.runtime.load(needs, { ...observers, signal });
    // The dry run and the real one each begin by splitting the text.
    await nextTurn();
    await requireAffordable(scope, question.options, mostTflop, (dry, onProgress) =>
      operation.run(dry, question, { signal, onProgress }),
    );
    await nextTurn();
    observers.onProgress?.({ stage: "waiting", done: 0, total: 0 });
    // A dry run cannot know which decisions are hard, nor which integrals need more steps.
    const guard = tflopGuard(mostTflop);
    function onProgress(progress: Progress): void {
      guard(progress);
      observers.onProgress?.(progress);
    }
    return present(await operation.run(scope, question, { ...observers, signal, onProgress }), question);
  }

  if (!c.req.header("accept")?.includes("text/event-stream")) {
    const codes = new Set<string>();
    const reply = await work({ onWarning: ({ code }) => codes.add(code) });
    return c.json(reply as object, 200, codes.size > 0 ? { "Sumscope-Warnings": [...codes].join(", ") } : {});
  }

  // The stream begins with its first event, so that what is refused before then has its own status.
  const { outgoing } = c.env;
  function send(event: string, data: unknown): void {
    if (signal.aborted || (event === "progress" && outgoing.writableNeedDrain)) return;
    if (!outgoing.headersSent)
      outgoing.writeHead(200, {
        "Content-Type": "text/event-stream; charset=utf-8",
        "X-Accel-Buffering": "no",
      });
    outgoing.write(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`);
  }
  try {
    const reply = await work({
      onProgress: (progress) => send("progress", progress),
      onWarning: (warning) => send("warning", warning),
      onSummary: (id, summary) => send("summary", { id, summary }),
    });
    send("result", reply);
  } catch (error) {
    if (!outgoing.headersSent) throw error;
    const failure = Refusal.of(error);
    if (failure.status === 500 && !signal.aborted) backend.onFault(c.req.path, failure);
    send("error", failure);
  }
  outgoing.end();
  return RESPONSE_ALREADY_SENT;
}
