import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import type { Input } from "../analysis/prepare.js";
import { refuse } from "../base/errors.js";
import type { ServeOptions } from "../server/options.js";
import { addAnalysisFlags, analysisOptionsOf } from "./analysis-flags.js";
import { addInputFlags, documentsOf } from "./input-flags.js";
import { note, print, warn } from "./output.js";
import { withProgress } from "./progress.js";
import { number } from "./values.js";

const EXAMPLES = fileURLToPath(new URL("../../examples/articles.jsonl", import.meta.url));
/** They are held in memory, and listed in a menu. */
const MOST_ARTICLES = 1000;

type Flags = Pick<ServeOptions, "port" | "host" | "maxTflop" | "citeOnly"> & { allowHost?: string[] };

export function serveCommand(program: Command): void {
  const command = program
    .command("serve")
    .description("serve the live page and the HTTP API over loaded models")
    .argument("[data...]", "articles for the page to offer (default: a few examples)")
    .option("--cite-only", "load only the judge, and answer only /cite")
    .option("--port <n>", "the port to listen on; 0 chooses a free port (default: 8080)", number)
    .option(
      "--host <address>",
      "the address to listen on; an address other than loopback needs SUMSCOPE_TOKEN (default: 127.0.0.1)",
    )
    .option(
      "--allow-host <name>",
      "another host name by which clients reach the server",
      (name, names: string[] = []) => [...names, name],
    )
    .option(
      "--max-tflop <n>",
      "the maximum computation for one request, in TFLOP (default: 100 on a CPU, 10000 on a GPU)",
      number,
    );
  addAnalysisFlags(addInputFlags(command), [
    "Models",
    "Summary",
    "verbatim",
    "temperature",
    "decoderStart",
    "Device",
  ]).action(runServer);
}

async function runServer(
  data: string[],
  { port, host, allowHost, maxTflop, citeOnly }: Flags,
  command: Command,
): Promise<void> {
  const [{ open }, { accessOf }, { serve }] = await Promise.all([
    import("../runtime/scope.js"),
    import("../server/options.js"),
    import("../server/serve.js"),
  ]);
  const serving = { port, host, allowHosts: allowHost, maxTflop, citeOnly, onNote: note };
  await accessOf(serving);
  if (citeOnly && data.length > 0)
    refuse("With --cite-only the server has no page, so it cannot show articles. Leave out the data files.");
  const options = await analysisOptionsOf(command);
  const articles = citeOnly ? [] : await articlesIn(data, command);
  await using scope = await withProgress((onProgress) => open({ ...options, citeOnly, onProgress }));
  // The default judge is large, and waits until it is asked for. One that is named is meant to be used.
  if (options.judge) await withProgress((onProgress) => scope.runtime.load(["judge"], { onProgress }));

  await using service = await serve(scope, { ...serving, articles, publicArticles: data.length === 0 });
  const stopped = firstSignal();
  note(
    citeOnly
      ? "POST /cite is ready. Ctrl-C stops it."
      : "The live page and the API are ready. Ctrl-C stops them.",
  );
  if (service.link !== service.url) note(`To see your articles on the page, open ${service.link}`);
  await print(service.url);
  await stopped;
  note("Stopping, once the requests in progress are answered. Another Ctrl-C stops at once.");
}

async function articlesIn(data: string[], command: Command): Promise<Input[]> {
  const articles: Input[] = [];
  const { readDocuments } = await import("../input/documents.js");
  const all = data.length > 0 ? documentsOf(data, command) : readDocuments(EXAMPLES);
  for await (const article of all) {
    if (articles.length < MOST_ARTICLES) articles.push(article);
    else {
      warn(`The page offers only the first ${MOST_ARTICLES} articles.`);
      break;
    }
  }
  return articles;
}

/** The handlers then go, so a second signal ends the process as it would any other. */
function firstSignal(): Promise<void> {
  return new Promise((resolve) => {
    function stop(): void {
      process.off("SIGINT", stop).off("SIGTERM", stop);
      resolve();
    }
    process.on("SIGINT", stop).on("SIGTERM", stop);
  });
}
