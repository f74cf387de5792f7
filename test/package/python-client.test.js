// A client that openapi-python-client generates from the running service. The generator is fetched with pip.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import test from "ava";
import { scratch } from "../support/scratch.js";
import { serveTiny } from "../support/service.js";
import { OTTERS } from "../support/tiny.js";

const CALLS = `import json, sys
from client import Client
from client.api.default import cite, explain
from client.models import CiteRequest, ExplainRequest

url, text, summary = sys.argv[1:]
client = Client(url, raise_on_unexpected_status=True, httpx_args={"trust_env": False})
record = explain.sync(client=client, body=ExplainRequest(text=text, summary=summary))
cited = cite.sync(client=client, body=CiteRequest(sources=[text], summary=summary))
print(json.dumps([[str(decision.mode) for decision in record.decisions], cited.passed, cited.sentences[0].text]))`;

test("a generated Python client calls /explain and /cite", async (t) => {
  const { url, scope } = await serveTiny(t);
  const folder = scratch(t);
  const env = { ...process.env, PYTHONPATH: join(folder, "packages"), NO_PROXY: "127.0.0.1", PIP_USER: "0" };
  const python = (...args) => promisify(execFile)("python3", args, { cwd: folder, env });
  await python(
    "-m",
    "pip",
    "install",
    "--quiet",
    "--no-compile",
    "--target",
    "packages",
    "openapi-python-client",
  );
  const { stdout, stderr } = await python(
    ...[
      "-m",
      "openapi_python_client",
      "generate",
      "--url",
      `${url}/openapi.json`,
      "--meta",
      "none",
      "--output-path",
      "client",
    ],
  );
  t.notRegex(stdout + stderr, /Unable to|Cannot parse|will not be generated/i);

  const document = { text: OTTERS.sentences.join(" "), summary: OTTERS.summary };
  const [{ decisions }, { passed }] = [await scope.explain(document), await scope.cite(document)];
  t.deepEqual(JSON.parse((await python("-c", CALLS, url, document.text, document.summary)).stdout), [
    decisions.map(({ mode }) => mode),
    passed,
    OTTERS.summary,
  ]);
});
