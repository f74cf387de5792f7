/** The life of the server's connections. No client can hold a place, or delay a shutdown, by failing to send or to read. */
import { createServer, type RequestListener, type Server, type ServerResponse } from "node:http";
import { Server as TcpServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "./limits.js";

const LOOK_EVERY_MS = 50;

export class Connections {
  readonly server: Server;
  /** The replies that are being made or sent. A connection has at most one. */
  readonly #replies = new Set<ServerResponse>();
  /** How many pipelined requests wait on each connection. */
  readonly #queued = new WeakMap<Socket, number>();

  constructor(private readonly listener: RequestListener) {
    const patience = { requestTimeout: 1000 * LIMITS.seconds.patience, connectionsCheckingInterval: 1000 };
    this.server = createServer(patience, (_, response) => this.#accept(response));
  }

  /** Takes no more requests, and resolves when those in hand are answered or their clients' time is up. */
  async close(): Promise<void> {
    // HTTP's own close would cut off a reply that is written but not yet read.
    TcpServer.prototype.close.call(this.server);
    const waitingSince = new Map<ServerResponse, number>();
    for (; this.#replies.size > 0; await sleep(LOOK_EVERY_MS)) {
      for (const response of this.#replies) {
        const isClientsTurn = !response.req.complete || response.writableEnded;
        if (!isClientsTurn) waitingSince.delete(response);
        else if (!waitingSince.has(response)) waitingSince.set(response, Date.now());
        else if (Date.now() - waitingSince.get(response)! > 1000 * LIMITS.seconds.closing) response.destroy();
      }
    }
    // Browsers and pools keep connections open with nothing on them.
    this.server.close().closeAllConnections();
  }

  /** A pipelined request waits until its reply has the socket. Before that, Node would never say that its client has gone. */
  #accept(response: ServerResponse): void {
    if (response.socket) return this.#begin(response);
    const { socket } = response.req;
    const addToQueue = (change: number): number => {
      this.#queued.set(socket, (this.#queued.get(socket) ?? 0) + change);
      return this.#queued.get(socket)!;
    };
    if (addToQueue(1) > LIMITS.pipelined) socket.destroy();
    response.once("socket", () => {
      addToQueue(-1);
      // Node is not done with handing the socket over when it says so.
      setImmediate(() => socket.destroyed || this.#begin(response));
    });
  }

  #begin(response: ServerResponse): void {
    if (!this.server.listening) return void response.writeHead(503, { Connection: "close" }).end();
    this.#replies.add(response);
    response.once("close", () => this.#replies.delete(response));
    // A connection is also silent while its reply is computed, and that is not the client's doing.
    response.setTimeout(1000 * LIMITS.seconds.patience, () => response.writableEnded && response.destroy());
    this.listener(response.req, response);
  }
}
