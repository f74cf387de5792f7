// An HTTP service that checks summaries. Start it with `node examples/server.js [PORT]`, then:
//
//   curl localhost:8080 --data '{"text": "The bridge shut on Monday.", "summary": "It shut on Friday."}'
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { open, SumscopeError } from "sumscope";

const MOST_BYTES = 1_000_000;

// One scope serves all requests. Those that overlap share its batches.
const scope = await open({ citeOnly: true });

/** @type {(request: import("node:http").IncomingMessage, signal: AbortSignal) => Promise<[number, object]>} */
async function answer(request, signal) {
  if (request.method !== "POST") return [405, { error: "POST an object with `text` and `summary`." }];
  if (!(Number(request.headers["content-length"]) <= MOST_BYTES)) {
    return [413, { error: `Give a Content-Length of at most ${MOST_BYTES}.` }];
  }
  try {
    const { id, text, summary } = Object(await json(request));
    return [200, await scope.cite({ id, text, summary }, { signal })];
  } catch (error) {
    const theirs =
      error instanceof SyntaxError || (error instanceof SumscopeError && error.code === "INVALID_DOCUMENT");
    return [theirs ? 400 : 500, { error: error instanceof Error ? error.message : String(error) }];
  }
}

const server = createServer(async (request, response) => {
  // A client that hangs up takes its work off the device.
  const hungUp = new AbortController();
  response.on("close", () => hungUp.abort());
  const [status, body] = await answer(request, hungUp.signal);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});

server.listen(Number(process.argv[2] ?? 8080), "127.0.0.1", () =>
  console.log(JSON.stringify(server.address())),
);
process.once("SIGTERM", () => server.close(() => scope.close()));
