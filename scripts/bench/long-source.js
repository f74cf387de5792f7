// The working memory of modes and evidence as the source grows, on random weights of SmolLM2-135M's shape with four layers.
//
//   node scripts/bench/long-source.js [--tokens 3200,8000,32000] [--memory MB]
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { open } from "#src/index.js";
import { scratchFolder, writeRandomChatModel } from "./random-models.js";

const { values: flags } = parseArgs({
  options: {
    tokens: { type: "string", default: "3200,8000,32000" },
    memory: { type: "string", default: "1024" },
  },
});
const MB = 2 ** 20;
const model = await writeRandomChatModel(join(scratchFolder(), "model"), { layers: 4, positions: 32768 });
const scope = await open({ model, device: "cpu", memory: Number(flags.memory) * MB, probing: false });
const { tokenizer, shape } = scope.runtime.plan().checkpoints.summarizer;
const { layers, keyHeads, headWidth } = shape.decoder;
const article = readFileSync("examples/benchmark.txt", "utf8");
const summary = tokenizer.decode((await tokenizer.encode(article)).slice(0, 100)).text;

console.log(
  "| Source tokens | Seconds | Keys and values, MB | Largest pass, measured, MB | Largest pass, estimated, MB | Peak resident memory, MB |",
);
console.log("| --- | --- | --- | --- | --- | --- |");
for (const maxSourceTokens of flags.tokens.split(",").map(Number)) {
  const text = article.repeat(Math.ceil(maxSourceTokens / 300));
  const start = performance.now();
  const { source } = await scope.explain(
    { text, summary },
    { methods: ["direct-gradients"], maxSourceTokens },
  );
  const seconds = (performance.now() - start) / 1000;
  const { peakBytes, plannedBytes } = scope.runtime.takeUsage();
  const sizes = [
    source.tokens.length * 2 * layers * keyHeads * headWidth * 4,
    Math.max(...peakBytes.values()),
    plannedBytes,
    process.resourceUsage().maxRSS * 1024,
  ];
  const cells = [source.tokens.length, seconds.toFixed(1), ...sizes.map((bytes) => Math.round(bytes / MB))];
  console.log(`| ${cells.join(" | ")} |`);
}
await scope.close();
