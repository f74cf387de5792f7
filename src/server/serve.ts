/** Listens, and on closing finishes what is running. */
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { messageOf, refuse } from "../base/errors.js";
import { articleOf } from "../page/html/views.js";
import type { Scope } from "../runtime/scope.js";
import { hostnameOf } from "./access.js";
import type { Backend } from "./answer.js";
import { appOf } from "./app.js";
import { Connections } from "./connections.js";
import { Helper } from "./helper.js";
import { LIMITS } from "./limits.js";
import { accessOf, type ServeOptions } from "./options.js";

export interface Service extends AsyncDisposable {
  /** Of the live page, with no slash at the end. */
  url: string;
  /** The page's address with the key to its articles. Without such articles, it is `url`. */
  link: string;
  /** Takes no more requests, and resolves when those in hand are answered. The scope stays open. */
  close(): Promise<void>;
}

/** Serves the live page and the HTTP API over these models. */
export async function serve(scope: Scope, options: ServeOptions = {}): Promise<Service> {
  const { address, ...access } = await accessOf(options);
  const { port = 8080, articles = [], maxTflop, citeOnly = false, onNote } = options;
  const backend: Backend = {
    scope,
    citeOnly,
    helpers: { reading: new Helper(), rendering: new Helper() },
    mostTflop: maxTflop ?? LIMITS.tflop[scope.device.name.startsWith("cpu") ? "cpu" : "gpu"],
    // Its message may quote the document.
    onFault: (route, { code }) =>
      onNote?.(`A request to ${route} failed with ${code}. Its client has the cause.`),
  };
  const app = appOf(backend, access, articles.map(articleOf));
  // The adapter's own clean-up would cut off a client that is still sending a refused body.
  const listener = getRequestListener(app.fetch, {
    overrideGlobalObjects: false,
    autoCleanupIncoming: false,
  });
  const connections = new Connections((request, response) => void listener(request, response));
  const { server } = connections;
  await once(server.listen(port, address), "listening").catch((error: unknown) =>
    refuse(
      `Cannot listen on port ${port} (${messageOf(error)}). Give another --port, or 0 for any free one.`,
    ),
  );

  async function close(): Promise<void> {
    await connections.close();
    await Promise.all(Object.values(backend.helpers).map((helper) => helper.close()));
  }
  const url = `http://${hostnameOf(options.host ?? address)}:${(server.address() as AddressInfo).port}`;
  const link = access.key ? `${url}/?key=${access.key}` : url;
  return { url, link, close, [Symbol.asyncDispose]: close };
}
