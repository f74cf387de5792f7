/** Listens, and on closing finishes what is running. */
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { messageOf, refuse } from "../base/errors.js";
import { articleOf } from "../page/html/views.js";
import type { Scope } from "../runtime/scope.js";
import { hostnameOf } from "./access.js";
import type { Backend } from "./answer.js";
import { appOf } from "./app.js";
import { LIMITS } from "./limits.js";
import { accessOf, type ServeOptions } from "./options.js";

export interface Service extends AsyncDisposable {
  /** Of the live page, with no slash at the end. */
  url: string;
  /** Takes no more requests, and resolves when those in hand are answered. The scope stays open. */
  close(): Promise<void>;
}

/** How long a request may take to arrive. Until then it holds one of the places. */
const ARRIVAL_MS = 60_000;

/** Serves the live page and the HTTP API over these models. */
export async function serve(scope: Scope, options: ServeOptions = {}): Promise<Service> {
  const { address, ...access } = await accessOf(options);
  const { port = 8080, articles = [], maxTflop, citeOnly = false, onNote } = options;
  const backend: Backend = {
    scope,
    citeOnly,
    mostTflop: maxTflop ?? LIMITS.tflop[scope.device.name.startsWith("cpu") ? "cpu" : "gpu"],
    // Its message may quote the document.
    onFault: (route, { code }) =>
      onNote?.(`A request to ${route} failed with ${code}. Its client has the cause.`),
  };
  const app = appOf(backend, access, articles.map(articleOf));
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });

  const open = new Set<ServerResponse>();
  const server = createServer({ requestTimeout: ARRIVAL_MS }, (request, response) => {
    if (!server.listening) return void response.writeHead(503, { Connection: "close" }).end();
    open.add(response);
    response.once("close", () => open.delete(response));
    void listener(request, response);
  });
  await once(server.listen(port, address), "listening").catch((error: unknown) =>
    refuse(
      `Cannot listen on port ${port} (${messageOf(error)}). Give another --port, or 0 for any free one.`,
    ),
  );

  async function close(): Promise<void> {
    server.close();
    await Promise.all(Array.from(open, (response) => once(response, "close")));
    // Browsers and pools keep connections open with nothing on them.
    server.closeAllConnections();
  }
  const url = `http://${hostnameOf(options.host ?? address)}:${(server.address() as AddressInfo).port}`;
  return { url, close, [Symbol.asyncDispose]: close };
}
