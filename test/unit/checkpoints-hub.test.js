// Downloads, from a stand-in for the hub on loopback.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { promisify } from "node:util";
import test from "ava";
import { readCheckpoint } from "../../dist/checkpoints/checkpoint.js";
import { isPrivate } from "../../dist/checkpoints/http.js";
import { hubCache } from "../../dist/checkpoints/hub.js";
import { copyOf, writeWeights } from "../support/checkpoints.js";
import { scratch } from "../support/scratch.js";
import { TINY } from "../support/tiny.js";

const COMMIT = "c0ffee".padEnd(40, "0");
const WEIGHTS = readFileSync(join(TINY.model, "model.safetensors"));
const sha = (algorithm, ...parts) => createHash(algorithm).update(Buffer.concat(parts)).digest("hex");

/** Like the hub, it redirects a large file to its store. `hub.fault` spoils the next download of it. */
async function startHub(t) {
  const hub = { requests: [], cache: scratch(t) };
  const server = createServer(({ method, url, headers }, response) => {
    hub.requests.push(`${method} ${url} ${headers.range ?? ""}`.trim());
    if (hub.interfere?.(url, headers, response)) return;
    if (url === "/store") {
      const from = Number(/\d+/.exec(headers.range ?? "0")[0]);
      const [body, fault] = [WEIGHTS.subarray(from), hub.fault];
      hub.fault = undefined;
      if (from) response.setHeader("content-range", `bytes ${from}-${WEIGHTS.length - 1}/${WEIGHTS.length}`);
      response.writeHead(from ? 206 : 200, { "content-length": body.length });
      if (fault !== "cut") return response.end(fault === "garbled" ? body.toReversed() : body);
      return response.write(body.subarray(0, 100_000), () => setTimeout(() => response.destroy(), 300));
    }
    const [, name, file] = /^\/(.+)\/resolve\/[^/]+\/(.+)$/.exec(url);
    if (name === "team/private" && headers.authorization !== "Bearer secret")
      return response.writeHead(401).end();
    if (!name.startsWith("team/")) return response.writeHead(404, { "x-error-code": "RepoNotFound" }).end();
    response.setHeader("x-repo-commit", COMMIT);
    const folder = hub.folders?.[name] ?? TINY.model;
    if (!existsSync(join(folder, file)))
      return response.writeHead(404, { "x-error-code": "EntryNotFound" }).end();
    if (file === "model.safetensors") {
      const linked = { "x-linked-etag": `"${sha("sha256", WEIGHTS)}"`, "x-linked-size": WEIGHTS.length };
      return response.writeHead(302, { location: `${process.env.HF_ENDPOINT}/store`, ...linked }).end();
    }
    const body = readFileSync(join(folder, file));
    response
      .writeHead(200, {
        etag: `"${sha("sha1", Buffer.from(`blob ${body.length}\0`), body)}"`,
        "content-length": body.length,
      })
      .end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  hub.stop = () => server.close().closeAllConnections();
  t.teardown(hub.stop);
  const endpoint = `http://127.0.0.1:${server.address().port}`;
  Object.assign(process.env, {
    HF_ENDPOINT: endpoint,
    HF_HOME: hub.cache,
    HF_HUB_CACHE: "",
    HF_HUB_OFFLINE: "",
    HF_TOKEN: "",
    HF_HUB_DISABLE_IMPLICIT_TOKEN: "",
    HF_HUB_ETAG_TIMEOUT: "",
  });
  return hub;
}

const read = (name, setup = {}) => readCheckpoint(name, undefined, setup);

test.serial("a model lands in the Python client's layout, and is fetched once", async (t) => {
  const hub = await startHub(t);
  let progress;
  const [{ identity }] = await Promise.all(
    [1, 2].map(() => read("team/tiny", { report: (...latest) => (progress = latest) })),
  );
  t.deepEqual(identity, { name: "team/tiny", revision: COMMIT });
  t.deepEqual(progress, ["downloading team/tiny/model.safetensors", WEIGHTS.length, WEIGHTS.length]);
  t.is(hub.requests.filter((request) => request === "GET /store").length, 1);

  const folder = join(hub.cache, "hub/models--team--tiny");
  t.is(readFileSync(join(folder, "refs/main"), "utf8"), COMMIT);
  t.is(
    readlinkSync(join(folder, "snapshots", COMMIT, "model.safetensors")),
    `../../blobs/${sha("sha256", WEIGHTS)}`,
  );
  hub.requests.length = 0;
  await read("team/tiny");
  t.deepEqual(hub.requests, ["HEAD /team/tiny/resolve/main/config.json"]);
});

test.serial("an interrupted download is not taken for a whole one, and continues", async (t) => {
  const hub = await startHub(t);
  hub.fault = "cut";
  hub.interfere = (_, { range }, response) => range && response.writeHead(403).end();
  await t.throwsAsync(read("team/tiny"), {
    code: "DOWNLOAD_FAILED",
    message: /model.safetensors of team\/tiny/,
  });
  await t.throwsAsync(read("team/tiny", { offline: true }), { message: /neither model.safetensors nor/ });
  hub.interfere = undefined;
  t.true(readFileSync((await read("team/tiny")).weights[0].file).equals(WEIGHTS));
  t.is(hub.requests.at(-1), "GET /store bytes=100000-");
});

test.serial("a download that is cut once resumes by itself", async (t) => {
  (await startHub(t)).fault = "cut";
  t.true(readFileSync((await read("team/tiny")).weights[0].file).equals(WEIGHTS));
});

test.serial("wrong bytes are thrown away", async (t) => {
  (await startHub(t)).fault = "garbled";
  await t.throwsAsync(read("team/tiny"), { code: "DOWNLOAD_FAILED", message: /checksum/ });
  t.true(readFileSync((await read("team/tiny")).weights[0].file).equals(WEIGHTS));
});

test.serial("the cache serves offline, and when the hub is down", async (t) => {
  const hub = await startHub(t);
  await read("team/tiny");
  hub.requests.length = 0;
  process.env.HF_HUB_OFFLINE = "1";
  t.is((await read("team/tiny")).identity.revision, COMMIT);
  await t.throwsAsync(read("team/new"), {
    code: "MODEL_NOT_FOUND",
    message: /sumscope setup --model team\/new/,
  });
  t.deepEqual(hub.requests, []);

  process.env.HF_HUB_OFFLINE = "";
  hub.stop();
  t.is((await read("team/tiny")).identity.revision, COMMIT);
  await t.throwsAsync(read("team/new"), { code: "DOWNLOAD_FAILED" });
});

test.serial("a private model needs the token", async (t) => {
  await startHub(t);
  await t.throwsAsync(read("team/private"), { code: "MODEL_NOT_FOUND", message: /401.*HF_TOKEN/ });
  await t.throwsAsync(read("nobody/typo"), { code: "MODEL_NOT_FOUND", message: /404/ });
  process.env.HF_TOKEN = "secret";
  t.is((await read("team/private")).identity.revision, COMMIT);
});

test.serial("a revision may be a ref with slashes", async (t) => {
  const hub = await startHub(t);
  t.is((await read("team/tiny@refs/pr/1")).identity.revision, COMMIT);
  t.is(hub.requests[0], "HEAD /team/tiny/resolve/refs%2Fpr%2F1/config.json");
});

test.serial(
  "an adapter goes to the base that it names, and not onto the merged weights beside it",
  async (t) => {
    const [hub, folder] = [await startHub(t), copyOf(t)];
    hub.folders = { "team/merged": folder };
    const settings = { peft_type: "LORA", base_model_name_or_path: "team/tiny" };
    writeFileSync(join(folder, "adapter_config.json"), JSON.stringify(settings));
    const part = (name, ...shape) => [
      `base_model.model.model.decoder.layers.0.self_attn.v_proj.lora_${name}.weight`,
      { shape, values: new Float32Array(32) },
    ];
    writeWeights(
      join(folder, "adapter_model.safetensors"),
      Object.fromEntries([part("A", 1, 32), part("B", 32, 1)]),
    );

    const { weights, identity, conventions } = await read("team/merged");
    const adapted = weights.filter(({ adapter }) => adapter);
    t.is(adapted.length, 1);
    t.regex(adapted[0].file, /models--team--tiny/);
    t.deepEqual([identity.revision, conventions()], [COMMIT, ["adapter-on-named-base"]]);
    t.not((await readCheckpoint("team/merged", undefined, {}, TINY.model)).identity.revision, COMMIT);
  },
);

/** Has the hub answer its next few requests that match in another way. */
function spoil(hub, pattern, times, answer) {
  hub.interfere = (url, headers, response) =>
    pattern.test(url) && times-- > 0 && (answer(response, url, headers), true);
}

test.serial("a busy hub and a dropped connection are tried again", async (t) => {
  for (const answer of [(response) => response.writeHead(429).end(), (response) => response.destroy()]) {
    const hub = await startHub(t);
    spoil(hub, /config/, 2, answer);
    t.is((await read("team/tiny")).identity.revision, COMMIT);
  }
});

/** A cache that has the weights, but not the settings of the search. */
async function startHubWithGap(t) {
  const hub = await startHub(t);
  await read("team/tiny");
  rmSync(join(hub.cache, "hub/models--team--tiny/snapshots", COMMIT, "generation_config.json"));
  return hub;
}

const { num_beams: BEAMS } = JSON.parse(readFileSync(join(TINY.model, "generation_config.json")));

for (const [fault, answer] of Object.entries({
  slow: () => {},
  busy: (response) => response.writeHead(503).end(),
  dropped: (response) => response.destroy(),
  refused: (response) => response.writeHead(403).end(),
})) {
  test.serial(`one ${fault} request does not make an uncached file count as missing`, async (t) => {
    const hub = await startHubWithGap(t);
    process.env.HF_HUB_ETAG_TIMEOUT = "0.2";
    spoil(hub, /./, 1, answer);
    t.is((await read("team/tiny")).search.beams, BEAMS);
  });
}

test.serial("a hub that goes on refusing is an error, unless the cache knows every file", async (t) => {
  const hub = await startHubWithGap(t);
  const refusal = (response) => response.writeHead(429, { "retry-after": "0" }).end();
  spoil(hub, /./, Infinity, refusal);
  for (const name of ["team/tiny", `team/tiny@${COMMIT}`]) {
    const message = /generation_config.json.*429.*HF_HUB_OFFLINE/;
    await t.throwsAsync(read(name), { code: "DOWNLOAD_FAILED", message });
  }
  hub.interfere = undefined;
  await read("team/tiny");
  spoil(hub, /./, Infinity, refusal);
  t.is((await read("team/tiny")).search.beams, BEAMS);
});

test.serial("the hub's rate limit is waited out, and the wait can be cancelled", async (t) => {
  const hub = await startHub(t);
  const limited = (seconds) => (response) =>
    response.writeHead(429, { ratelimit: `"resolvers";r=0;t=${seconds}` }).end();
  spoil(hub, /./, 1, limited(1));
  const began = performance.now();
  await read("team/tiny");
  t.true(performance.now() - began >= 1000);

  spoil(hub, /./, 1, limited(300));
  const cancel = new AbortController();
  const report = (stage) => stage.startsWith("waiting 301 s") && cancel.abort();
  await t.throwsAsync(read("team/other", { signal: cancel.signal, report }), { code: "ABORTED" });
});

test.serial("a saved token travels only encrypted, or within the machine", async (t) => {
  const hub = await startHub(t);
  writeFileSync(join(hub.cache, "token"), "secret\n");
  t.is((await read("team/private")).identity.revision, COMMIT);
  const addresses = ["https://hub.example", "http://hub.example", "http://127.0.0.1.example"];
  t.deepEqual(
    addresses.map((address) => isPrivate(new URL(address))),
    [true, false, false],
  );

  // A proxy may be anywhere. This process has read its own already, so the requests still go to the stand-in.
  const { env } = process;
  t.teardown(() => (process.env = env));
  process.env = { ...env, http_proxy: env.HF_ENDPOINT, no_proxy: "", HF_HUB_CACHE: scratch(t) };
  await t.throwsAsync(read("team/private"), { message: /401.*saved token was not sent/ });
});

test.serial("a refusal is not remembered as a missing file", async (t) => {
  const hub = await startHub(t);
  spoil(hub, /tokenizer.json/, 1, (response) =>
    response.writeHead(404, { "x-error-code": "RepoNotFound" }).end(),
  );
  await t.throwsAsync(read("team/tiny"), { code: "MODEL_NOT_FOUND" });
  t.is((await read("team/tiny")).identity.revision, COMMIT);
});

test.serial("a gated model is called so, in the hub's words", async (t) => {
  const refusal = { "x-error-code": "GatedRepo", "x-error-message": "Your request is pending." };
  spoil(await startHub(t), /./, 1, (response) => response.writeHead(403, refusal).end());
  await t.throwsAsync(read("team/tiny"), {
    message: /gated.*Your request is pending.*Accept its terms at http.*team\/tiny.*HF_TOKEN/,
  });
});

test.serial("a mirror's move to another host is followed, without the token", async (t) => {
  const target = await startHub(t);
  const origin = process.env.HF_ENDPOINT;
  const tokens = new Set();
  target.interfere = (_, { authorization }) => !tokens.add(authorization);
  const mirror = await startHub(t);
  process.env.HF_TOKEN = "secret";
  spoil(mirror, /resolve/, Infinity, (response, url) =>
    response.writeHead(308, { location: origin + url }).end(),
  );
  t.is((await read("team/tiny")).identity.revision, COMMIT);
  t.deepEqual([...tokens], [undefined]);
});

test.serial("the Python client's cache serves a pinned commit while the hub is away", async (t) => {
  const hub = await startHub(t);
  await read("team/tiny");
  rmSync(join(hub.cache, "hub/models--team--tiny/.no_exist"), { recursive: true });
  hub.stop();
  t.is((await read(`team/tiny@${COMMIT}`)).identity.revision, COMMIT);
});

test.serial("the cache is where the Python client puts it", async (t) => {
  await startHub(t);
  process.env.HF_HOME = "~/x";
  t.is(hubCache(), join(homedir(), "x/hub"));
  process.env.HUGGINGFACE_HUB_CACHE = "/old";
  t.teardown(() => delete process.env.HUGGINGFACE_HUB_CACHE);
  t.is(hubCache(), "/old");
});

test.serial("HTTP_PROXY is used", async (t) => {
  const { port } = new URL((await startHub(t), process.env.HF_ENDPOINT));
  const tunnels = [];
  const proxy = createServer().listen(0, "127.0.0.1");
  proxy.on("connect", ({ url }, client) => {
    tunnels.push(url);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(client, connect(port, "127.0.0.1"), client, () => {});
  });
  await once(proxy, "listening");
  t.teardown(() => proxy.close());

  // A process reads its proxy once.
  const code = `const { HubRepository } = await import("./dist/checkpoints/hub.js");
    console.log((await HubRepository.open("team/tiny", {})).commit);`;
  const env = { ...process.env, http_proxy: `http://127.0.0.1:${proxy.address().port}`, no_proxy: "" };
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", code], {
    env,
  });
  t.deepEqual([stdout.trim(), tunnels], [COMMIT, [`127.0.0.1:${port}`]]);
});

test.serial("an expired token does not keep a public model away, and a token can be withheld", async (t) => {
  const hub = await startHub(t);
  writeFileSync(join(hub.cache, "token"), "expired");
  hub.interfere = (_, { authorization }, response) =>
    authorization === "Bearer expired" && response.writeHead(401).end();
  t.is((await read("team/tiny")).identity.revision, COMMIT);
  await t.throwsAsync(read("team/private"), { message: /token, which may have expired/ });

  Object.assign(process.env, { HF_TOKEN: "secret", HF_HUB_DISABLE_IMPLICIT_TOKEN: "1" });
  await t.throwsAsync(read("team/private"), { message: /HF_HUB_DISABLE_IMPLICIT_TOKEN is set/ });
});

test.serial("a 402 shows the hub's own message", async (t) => {
  const hub = await startHub(t);
  hub.interfere = (_, __, response) =>
    response.writeHead(402, { "x-error-message": "Storage quota exceeded" }).end();
  await t.throwsAsync(read("team/tiny"), { message: /402 \(Storage quota exceeded\)/ });
});
