import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import test from "ava";
import { Redis } from "ioredis";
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
export async function startRedis(t, options = {}) {
  try {
    return await startOnPort(t, { ...options, port: options.port ?? (await freePort()) });
  } catch (error) {
    // Another process may take a free port before the server listens on it.
    if (options.port || !error.message.includes("Address already in use")) throw error;
    return startRedis(t, options);
  }
}

async function startOnPort(t, { port, password, cluster }) {
  const flags = ["--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", scratch(t)];
  if (password) flags.push("--requirepass", password);
  if (cluster) flags.push("--cluster-enabled", "yes", "--cluster-port", await freePort());
  const server = spawn(SERVER, flags);
  const ended = once(server, "close");
  const kill = () => server.kill("SIGKILL") && ended;
  t.teardown(kill);
  await new Promise((resolve, reject) => {
    let log = "";
    server.stdout.on("data", (text) => (log += text).includes("Ready to accept") && resolve());
    ended.then(() => reject(new Error(log)));
  });
  return {
    url: `redis://${password ? `:${password}@` : ""}127.0.0.1:${port}`,
    port,
    kill,
    freeze: () => server.kill("SIGSTOP"),
  };
}

/** Two servers that share the slots. */
export async function startCluster(t) {
  const servers = [await startRedis(t, { cluster: true }), await startRedis(t, { cluster: true })];
  const nodes = servers.map(({ url }) => new Redis(url).on("error", () => {}));
  await nodes[0].call("CLUSTER", "ADDSLOTSRANGE", 0, 8191);
  await nodes[1].call("CLUSTER", "ADDSLOTSRANGE", 8192, 16383);
  const [, bus] = await nodes[1].config("GET", "cluster-port");
  await nodes[0].call("CLUSTER", "MEET", "127.0.0.1", servers[1].port, bus);
  for (const node of nodes) {
    while (!(await node.cluster("INFO")).includes("cluster_state:ok")) await setTimeout(50);
    node.disconnect();
  }
  return servers;
}
