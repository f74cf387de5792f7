// How long the live page takes to answer an edit, beside one teacher-forced pass over the same article.
//   node scripts/bench/edit.js ARTICLE.txt
// The source is cut to 400 tokens. Each round times a pass on the device, a sentence switched off, and a typed letter.
import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";
import { open } from "sumscope";
import { startService } from "./served.js";

const [TOKENS, ROUNDS] = [400, 9];

const scope = await open();
const whole = await scope.explain(
  { text: readFileSync(process.argv[2], "utf8") },
  { maxSourceTokens: TOKENS + 2 },
);
const text = whole.source.text.slice(0, whole.source.tokens.at(-1)?.end);
const record = await scope.explain({ text, summary: whole.summary.text });

const service = await startService([]);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
const page = await browser.newPage();
page.setDefaultTimeout(120_000);
await page.goto(service.url);
await page.getByLabel("Article", { exact: true }).fill(text);
await page.getByLabel("Summary", { exact: true }).fill(record.summary.text);
await page.getByRole("button", { name: "Explain" }).click();
await page.locator(".top-words").waitFor();
await page.getByRole("button", { name: "Edit the text" }).click();

// The page keeps its own time, from the reader's input to the frame that has the answer.
const STOPWATCH = `new Promise((resolve) => addEventListener("input", ({ timeStamp }) => {
  const watch = new MutationObserver(() => {
    if (!document.querySelector(".reader:not(.outdated) .trial")) return;
    watch.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - timeStamp) / 1000)));
  });
  watch.observe(document.body, { subtree: true, childList: true, attributes: true });
}, { once: true, capture: true }))`;

/** @type {(edit: () => Promise<void>) => Promise<number>} */
async function answerTo(edit) {
  await page.evaluate(`void (window.answered = ${STOPWATCH})`);
  await edit();
  const seconds = Number(await page.evaluate("answered"));
  await page.getByRole("button", { name: "Undo all changes" }).click();
  return seconds;
}

/** @type {Record<"pass" | "switched" | "typed", number[]>} */
const seconds = { pass: [], switched: [], typed: [] };
const shortest = record.source.sentences
  .map(({ start, end }, i) => [end - start, i])
  .sort(([a], [b]) => a - b)[0][1];
for (let round = 0; round < ROUNDS; round++) {
  await scope.whatIf(record, {
    edited: `${text}.`,
    onCosts: (_, costs) => seconds.pass.push(costs["what-if"].seconds),
  });
  const name = `Sentence ${shortest + 1}`;
  seconds.switched.push(await answerTo(() => page.getByRole("switch", { name, exact: true }).click()));
  seconds.typed.push(await answerTo(() => page.getByLabel("Text of sentence 1", { exact: true }).press("a")));
}

console.log(
  `${record.source.tokens.length} source tokens, ${record.decisions.length} of summary; ${ROUNDS} rounds`,
);
const sorted = Object.entries(seconds).map(([name, all]) => ({ name, all: all.toSorted((a, b) => a - b) }));
for (const { name, all } of sorted) {
  const [least, median, most] = [0, ROUNDS >> 1, ROUNDS - 1].map((at) => all[at].toFixed(2));
  const passes = (all[ROUNDS >> 1] / sorted[0].all[ROUNDS >> 1]).toFixed(2);
  console.log(`${name.padEnd(9)} ${median} s (${least} to ${most}), ${passes} passes`);
}
await Promise.all([browser.close(), scope.close()]);
service.stop();
