/** The routes, and what every request passes on its way to one. */
import { Hono } from "hono";
import { VERSION } from "../base/version.js";
import { livePage } from "../page/html/file.js";
import type { Article } from "../page/html/live.js";
import { pageOf, startOf, viewOf } from "../page/html/views.js";
import type { SummaryRecord } from "../record/record.js";
import { type Access, requireOwnSite, requireAccessToken } from "./access.js";
import { answer, type Backend, type Environment } from "./answer.js";
import { LIMITS } from "./limits.js";
import { LIVE_EXPLAIN } from "./live.js";
import { openApi } from "./openapi.js";
import { type ApiOperation, OPERATIONS } from "./operations.js";
import { Refusal } from "./refusal.js";
import { exportRequest, parseRequest, reportRequest } from "./requests.js";
import { exportRows } from "./rows.js";

const CITE_ONLY_ROUTES = ["/cite", "/health", "/openapi.json"];

export function appOf(backend: Backend, access: Access, articles: Article[]): Hono<Environment> {
  const app = new Hono<Environment>();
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
  app.get("/", async (c) => c.html(await livePage()));
  app.get("/health", (c) => c.json({ status: "ok", version: VERSION, requests: inHand }));
  app.use((c, next) => {
    requireAccessToken(c.env.incoming, access);
    return next();
  });

  app.post("*", (c, next) => {
    if (inHand >= LIMITS.requests)
      throw new Refusal("BUSY", `The server has ${inHand} requests in hand, which is its limit. Try again.`);
    inHand++;
    const gone = new AbortController();
    c.set("signal", gone.signal);
    c.env.outgoing.once("close", () => {
      inHand--;
      gone.abort();
    });
    return next();
  });

  app.get("/openapi.json", (c) => c.json(openApi(backend, access.token !== undefined)));
  for (const [name, operation] of Object.entries<ApiOperation>(OPERATIONS))
    app.post(`/${name}`, (c) => answer(c, backend, operation));
  app.post("/export", async (c) => {
    const { input, options } = await parseRequest(c.env.incoming, exportRequest);
    return c.json(exportRows(input as SummaryRecord, options));
  });
  app.post("/report", async (c) => {
    const { input } = await parseRequest(c.env.incoming, reportRequest);
    return c.html(await pageOf(input as SummaryRecord));
  });

  // The live page's own. They change with it, and are no part of the API.
  app.get("/live/start", async (c) => c.json(await startOf(backend.scope.settings(), articles)));
  app.get("/live/articles/:index{[0-9]+}", (c) =>
    c.json(articles[Number(c.req.param("index"))] ?? missing()),
  );
  app.post("/live/explain", (c) =>
    answer(c, backend, LIVE_EXPLAIN, (record, { input }) => viewOf(record, input)),
  );

  app.notFound(missing);
  app.onError((error, c) => {
    const failure = Refusal.of(error);
    const { status } = failure;
    if (status === 500 && !c.env.incoming.socket.destroyed) backend.onFault(c.req.path, failure);
    if (status === 401) c.header("WWW-Authenticate", "Bearer");
    if (status === 429) c.header("Retry-After", "1");
    return c.json(failure.toJSON(), status);
  });
  return app;
}

function missing(): never {
  const routes = [...Object.keys(OPERATIONS), "export", "report"].map((name) => `/${name}`).join(", ");
  throw new Refusal("NOT_FOUND", `There is no such route. POST to ${routes}, or GET /openapi.json.`);
}
