import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import test from "ava";
import { scratch } from "./scratch.js";

const SERVER = ["redis-server", "valkey-server"].find((name) => spawnSync(name, ["--version"]).status === 0);

/** Declares a test, or says why it is skipped. */
export function queueTest(title, body) {
  if (SERVER) test(title, body);
  else test.skip(`${title} (skipped: neither redis-server nor valkey-server is on PATH)`, body);
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A server on loopback that keeps nothing on disk, and ends with the test. */
export async function startRedis(t, { port, password } = {}) {
  port ??= await freePort();
  const flags = ["--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", scratch(t)];
  const server = spawn(SERVER, password ? [...flags, "--requirepass", password] : flags);
  const ended = once(server, "close");
  const kill = () => server.kill("SIGKILL") && ended;
  t.teardown(kill);
  await new Promise((resolve, reject) => {
    let log = "";
    server.stdout.on("data", (text) => (log += text).includes("Ready to accept") && resolve());
    ended.then(() => reject(new Error(log)));
  });
  return { url: `redis://${password ? `:${password}@` : ""}127.0.0.1:${port}`, port, kill };
}
