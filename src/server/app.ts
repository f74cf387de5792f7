/** The routes, and what every request passes on its way to one. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import { memoize } from "../base/memoize.js";
import { VERSION } from "../base/version.js";
import { livePage } from "../page/html/file.js";
import { type Article, SETUP_HEADER } from "../page/html/live.js";
import { setupOf, startOf } from "../page/html/views.js";
import { type Access, mayReadArticles, requireOwnSite, requireAccessToken } from "./access.js";
import { answer, type Backend, type Environment } from "./answer.js";
import { bodyOf, LIMITS } from "./limits.js";
import { LIVE_EXPLAIN } from "./live.js";
import { openApi } from "./openapi.js";
import { type ApiOperation, OPERATIONS } from "./operations.js";
import { Refusal } from "./refusal.js";

const AS_JSON = { "Content-Type": "application/json" };
const CITE_ONLY_ROUTES = ["/cite", "/health", "/openapi.json"];

export function appOf(backend: Backend, access: Access, articles: Article[]): Hono<Environment> {
  const app = new Hono<Environment>();
  const { rendering } = backend.helpers;
  const page = memoize(livePage);
  let description: string | undefined;
  let inHand = 0;

  app.use((c, next) => {
    const { incoming, outgoing } = c.env;
    outgoing.setHeader("Cache-Control", "no-store");
    outgoing.setHeader("X-Content-Type-Options", "nosniff");
    outgoing.setHeader("X-Frame-Options", "DENY");
    requireOwnSite(incoming, access);
    return next();
  });

  app.use((c, next) => {
    if (backend.citeOnly && !CITE_ONLY_ROUTES.includes(c.req.path))
      throw new Refusal(
        "NOT_FOUND",
        "This server was started with --cite-only. POST to /cite, or start it without that flag.",
      );
    return next();
  });

  // These two hold nothing of the user's. A browser cannot send a token until the page has asked for it.
  app.get("/", async (c) => c.html(await page()));
  app.get("/health", (c) => c.json({ status: "ok", version: VERSION, requests: inHand }));
  app.use((c, next) => {
    requireAccessToken(c.env.incoming, access);
    return next();
  });

  app.post("*", (c, next) => {
    if (inHand >= LIMITS.requests)
      throw new Refusal(
        "BUSY",
        `The server has ${inHand} requests in progress, which is its limit. Try again.`,
      );
    const setup = c.req.header(SETUP_HEADER);
    if (setup !== undefined && setup !== setupOf(backend.scope.settings()))
      throw new Refusal("OTHER_SETUP", "The server now has other models or settings.");
    inHand++;
    const gone = new AbortController();
    c.set("signal", gone.signal);
    c.env.outgoing.once("close", () => {
      inHand--;
      gone.abort();
    });
    return next();
  });

  app.get("/openapi.json", (c) => {
    description ??= JSON.stringify(openApi(backend, access.token !== undefined));
    return c.body(description, 200, AS_JSON);
  });
  for (const [name, operation] of Object.entries<ApiOperation>(OPERATIONS))
    app.post(`/${name}`, (c) => answer(c, backend, operation));
  app.post("/export", async (c) =>
    c.body(await rendering.run("exportReply", [await bodyOf(c.env.incoming)], c.var.signal), 200, AS_JSON),
  );
  app.post("/report", async (c) =>
    c.html(await rendering.run("reportReply", [await bodyOf(c.env.incoming)], c.var.signal)),
  );

  // The live page's own. They change with it, and are no part of the API.
  app.get("/live/start", async (c) => {
    const isLocked = !mayReadArticles(c.req.query("key"), access);
    return c.json({ ...(await startOf(backend.scope.settings(), isLocked ? [] : articles)), isLocked });
  });
  app.get("/live/articles/:index{[0-9]+}", (c) => {
    if (!mayReadArticles(c.req.query("key"), access))
      throw new Refusal(
        "FORBIDDEN",
        "The articles need the server's key. Open the link that the server printed.",
      );
    return c.json(articles[Number(c.req.param("index"))] ?? missing());
  });
  app.post("/live/explain", (c) =>
    answer(c, backend, LIVE_EXPLAIN, (record, { input }) =>
      rendering.run("viewOf", [record, input], c.var.signal),
    ),
  );

  app.notFound(missing);
  app.onError((error, c) => {
    const failure = Refusal.of(error);
    const { status } = failure;
    const { incoming, outgoing } = c.env;
    if (status === 500 && !incoming.socket.destroyed) backend.onFault(c.req.path, failure);
    if (status === 401) outgoing.setHeader("WWW-Authenticate", "Bearer");
    if (status === 429) outgoing.setHeader("Retry-After", "1");
    sendRefusal(incoming, outgoing, failure);
    return RESPONSE_ALREADY_SENT;
  });
  return app;
}

/**
 * The reply goes out at once, but ends only when the rest of the body has been read and dropped. Many clients read
 * nothing until they have sent everything, and would otherwise see a broken pipe.
 */
function sendRefusal(incoming: IncomingMessage, outgoing: ServerResponse, failure: Refusal): void {
  const text = JSON.stringify(failure);
  outgoing.writeHead(failure.status, { ...AS_JSON, "Content-Length": Buffer.byteLength(text) }).write(text);
  if (incoming.complete) outgoing.end();
  else incoming.once("end", () => outgoing.end()).resume();
}

function missing(): never {
  const routes = [...Object.keys(OPERATIONS), "export", "report"].map((name) => `/${name}`).join(", ");
  throw new Refusal("NOT_FOUND", `There is no such route. POST to ${routes}, or GET /openapi.json.`);
}
