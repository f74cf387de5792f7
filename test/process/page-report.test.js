/* global document, getComputedStyle, innerWidth, OffscreenCanvas */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import ava from "ava";
import { drawFigure } from "../../dist/index.js";
import { browserTests, onMap, region, textWith, visit } from "../support/browser.js";
import { sumscope } from "../support/cli.js";
import { invent } from "../support/invented.js";
import { scratch } from "../support/scratch.js";
import { TINY } from "../support/tiny.js";

const test = browserTests(ava);

const settings = { methods: ["occlusion", "attention"], evaluate: true, fusion: true };
const curves = {
  dispTok: [5, 3, 2, 1, 1, 1],
  rmTok: [1, 2, 3, 4, 5, 6],
  dispSent: [5, 1, 1, 1, 1],
  rmSent: [1, 4, 4, 4, 4],
};

const coat = {
  id: "coat",
  settings,
  sentences: ["Profits fell|.", "Bur|ber|ry opened a shop|.", "It is in Leeds|."],
  unread: " Nobody read this.",
  summary: "Bur|ber|ry has a Leeds boutique|.",
  decisions: {
    0: {
      at: [1, 1.25],
      sentences: [0.01, 0.97, 0.04],
      attribution: {
        occlusion: [0, -1.5, 0, 2, 0.75, 0.25, 0, 0, 0, 0, 0, 0, 0, 0, 0],
        attention: [0, 0, 0, 0, 0, 0, 0.1, 0, 0.9, 0, 0, 0, 0, 0, 0],
      },
      evaluation: { occlusion: curves, attention: curves },
    },
    1: {
      mode: "PT",
      foil: { id: 7, text: "ton", probability: 0.04 },
      probability: { full: 0.9, empty: 0.02, lm: 0.8 },
      attribution: { occlusion: [0, 0.5, 0, 1, 0, 0.25, 0, 0, 0, 0, 0, 0, 0, 0, 0] },
    },
    2: { mode: "LM" },
    3: { mode: "FT", probability: { full: 0.9, empty: 0.8, lm: 0.01 } },
    4: { mode: "LM" },
    5: {
      hard: true,
      full: 0.93,
      sentences: [0, 0.1, 0.2],
      pair: { sentences: [1, 2], probability: 0.88, fused: true },
    },
    6: { hard: true, full: 0.03, sentences: [0, 0.02, 0] },
    7: { mode: "OTHER" },
  },
};

// Characters split into bytes, an emoji split between its code points, and text that looks like markup.
const ODD = `Se|án £||5 北||京| 👩||\u200d|🔬|| <s>|old|</s> a|<b </script>|<img src=x onerror=alert(1)>`;
const odd = { id: `<b>"odd" & 'id'#=</b>`, settings, sentences: [ODD], summary: ODD };

async function build(t, runs, flags = []) {
  const folder = scratch(t);
  const paths = Object.entries(runs).map(([name, documents]) => {
    const path = join(folder, `${name}.jsonl`);
    writeFileSync(path, documents.map((one) => `${JSON.stringify(invent(one))}\n`).join(""));
    return path;
  });
  const out = join(folder, "report.html");
  const { status, stderr } = await sumscope(["report", ...paths, "--out", out, ...flags]);
  t.is(status, 0, stderr);
  return out;
}

test("a click on the map leads to a decision and its evidence", async (t) => {
  const page = await visit(t, await build(t, { run: [odd, coat] }));
  const dot = await onMap(page, 1, 1.25);
  const opacityAt = ([x, y]) => {
    const canvas = document.querySelector("canvas");
    const { left, top } = canvas.getBoundingClientRect();
    const pixel = new OffscreenCanvas(1, 1).getContext("2d");
    pixel.drawImage(canvas, left - x, top - y);
    return pixel.getImageData(0, 0, 1, 1).data[3];
  };
  t.true((await page.evaluate(opacityAt, dot)) > 0);
  t.is(await page.evaluate(opacityAt, await onMap(page, 1.25, 1)), 0);

  await page.mouse.move(...dot);
  t.regex(
    await page.getByRole("tooltip").textContent(),
    /^Burberry has a Leeds.*CTX at 1\.00, 1\.25 · best sentence 0\.97/,
  );
  await page.mouse.click(...dot);
  await region(page, "Evidence").waitFor();
  t.regex(page.url(), /#document=coat&decision=0$/);
  t.regex(
    await page.locator(".verdict").textContent(),
    /One sentence is enough\..* Sentence 2 alone .* 0\.97/,
  );
  t.deepEqual(await page.locator(".article .alone").allTextContents(), ["0.01", "0.97", "0.04"]);
  t.deepEqual(await page.locator(".guesses p").allTextContents(), [
    "thing0.30",
    "Bur0.01",
    "year0.40",
    "Bur0.02",
    "Bur0.90",
  ]);
  t.regex(await page.locator(".unread").textContent(), /after 15 tokens.* Nobody read this\.$/);
  for (const name of ["DispTok", "RmTok", "DispSent", "RmSent"]) {
    const lines = region(page, "Evidence").locator(`svg[aria-label^="${name}"] [aria-label="line"]`);
    await lines.first().waitFor({ state: "attached" });
    t.is(await lines.count(), 2);
  }

  // "Burberry" is one word on both sides, and its score is its three tokens' sum.
  const word = (text) => page.locator(".article .word").getByText(text, { exact: true });
  const colour = (text) => word(text).evaluate((element) => getComputedStyle(element).backgroundColor);
  const channels = async (text) => (await colour(text)).match(/[\d.]+/g).map(Number);
  t.is(await page.locator(".summary .word").first().textContent(), "Burberry");
  t.is(await word("Burberry").getAttribute("title"), "+3");
  t.is(await word("fell").getAttribute("title"), "−1.5");
  const [[red, , blue], [otherRed, , otherBlue, opacity]] = [
    await channels("Burberry"),
    await channels("fell"),
  ];
  t.true(red > blue && otherBlue > otherRed);
  t.is(opacity, 0.5);

  await page.getByRole("button", { name: "whole word" }).click();
  t.is(await textWith(page.locator(".top-words"), "4.25"), "Burberry +4.25fell −1");
  t.regex(await page.locator(".key").textContent(), /for the word.*only 2 of its 3 tokens were scored/);
  await page.getByRole("button", { name: "attention" }).click();
  t.is(await textWith(page.locator(".top-words"), "shop"), "shop +0.9opened +0.1");
  await page.goBack();
  await region(page, "Map").waitFor();
});

test("a click or a key picks a whole word, and its tokens are one step away", async (t) => {
  const page = await visit(t, await build(t, { run: [coat] }), { document: "coat", decision: 5 });
  const chosen = (text) => textWith(page.locator(".chosen .token"), new RegExp(`^${text}$`));
  await page.locator(".summary").getByText("Burberry").click();
  await chosen("Burberry");
  t.is(await textWith(page.locator(".top-words"), "4.25"), "Burberry +4.25fell −1");
  t.regex(await page.locator(".verdict").textContent(), /probability is 0\.73 with the article/); // 0.9³
  t.regex(
    await page.locator(".verdict").textContent(),
    /“ber” has a probability of 0\.90, and the foil's “ton” of 0\.04/,
  );
  t.is(await page.locator(".article .alone").first().textContent(), "0.01"); // 0.01 × 0.8 × 0.8

  await page.getByRole("group", { name: "Tokens of the word" }).getByRole("button", { name: "ber" }).click();
  await chosen("ber");
  t.is(await page.locator(".top-words").textContent(), "Burberry +1.25fell +0.5");
  for (const [key, text] of [
    ["Shift+ArrowRight", "ry"],
    ["ArrowRight", "has"],
    ["ArrowLeft", "Burberry"],
  ]) {
    await page.keyboard.press(key);
    t.is(await chosen(text), text);
  }
});

test("a sentence's score is shown for the sentence", async (t) => {
  const attribution = { "sentence-shapley": [-1, -1, -1, ...Array(7).fill(2), ...Array(5).fill(0)] };
  const run = [
    { ...coat, settings: { methods: ["sentence-shapley"] }, decisions: [{ attribution }, { attribution }] },
  ];
  const page = await visit(t, await build(t, { run }));
  t.is(await textWith(page.locator(".top-words"), "Sentence"), "Sentence 2 +4Sentence 1 −2");
  t.deepEqual(await page.locator(".article .total").allTextContents(), ["−2", "+4", "0"]);
  t.is(await page.locator(".article .word[title]").count(), 0);
});

test("the matrix chooses a word, and the saved figures are those of `sumscope figure`", async (t) => {
  const page = await visit(t, await build(t, { run: [coat] }), { document: "coat", decision: 5 });
  await region(page, "Matrix").getByText("Burberry*", { exact: true }).click();
  await textWith(page.locator(".top-words"), "4.25");
  for (const [button, name, options] of [
    ["Save the matrix", "coat-matrix-occlusion.svg", { matrix: true }],
    ["Save this heat map", "coat-word-0-occlusion.svg", { word: 0 }],
    ["Save the coloured summary", "coat-modes.svg", {}],
  ]) {
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText(button).click()]);
    t.is(download.suggestedFilename(), name);
    t.is(readFileSync(await download.path(), "utf8"), drawFigure(invent(coat), options));
  }
});

test("a boxed word says why, and a method's button lights the article again after its evidence", async (t) => {
  const page = await visit(t, await build(t, { run: [coat] }), { document: "coat", decision: 6, check: 21 });
  t.regex(await textWith(page.locator(".chosen"), "To be checked"), /not in the source/);
  t.regex(await page.getByRole("link", { name: "link to this word" }).getAttribute("href"), /check=21/);
  await page.getByRole("button", { name: "sentences", exact: true }).click();
  await textWith(page.locator(".key"), "makes the word");
  await page.goto(page.url().replace(/#.*/, "#document=coat&sentence=99"));
  t.regex(await page.getByRole("alert").textContent(), /no cited sentence “99”/);
});

test("the page opens in a sandboxed frame, as in a notebook", async (t) => {
  const path = await build(t, { run: [coat] });
  const source = readFileSync(path, "utf8").replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  writeFileSync(
    path,
    `<meta charset="utf-8"><iframe sandbox="allow-scripts" width="1200" height="800" srcdoc="${source}"></iframe>`,
  );
  const frame = (await visit(t, path)).frameLocator("iframe");
  await frame.locator(".top-words").waitFor();
  await frame.locator(".summary").getByText("Leeds").click();
  t.is(await textWith(frame.locator(".chosen .token"), "Leeds"), "Leeds");
});

test("the riskiest words are listed for the run and for a document, and lead to their token", async (t) => {
  const page = await visit(t, await build(t, { run: [coat] }), { view: "corpus" });
  const first = region(page, "Words to check").getByRole("listitem").first();
  t.regex(
    await first.textContent(),
    /boutique.*not in the source.*prefers “instead”.*supplied summary of coat/,
  );
  await first.getByRole("link").click();
  t.regex(
    await textWith(region(page, "Evidence").getByRole("listitem"), "boutique"),
    /Closest is sentence 2: +Burberry opened/,
  );
  t.regex(page.url(), /document=coat&decision=6&check=21$/);
});

test("dragging lists an area, and the filters narrow the list", async (t) => {
  const page = await visit(t, await build(t, { run: [coat] }), { view: "map" });
  async function listed(count) {
    await textWith(region(page, "Decisions").getByRole("status"), new RegExp(`^${count} decision`));
    return page.locator(".decisions mark").allTextContents();
  }
  const clear = () => page.getByRole("button", { name: "Clear" }).click();

  await page.mouse.move(...(await onMap(page, 2.1, 0.4)));
  await page.mouse.down();
  await page.mouse.move(...(await onMap(page, 0.7, -0.1)), { steps: 3 });
  await page.mouse.up();
  t.deepEqual(await listed(2), ["has", "."]);
  await clear();
  await page.getByRole("button", { name: /^LM/ }).click();
  t.deepEqual(await listed(2), ["ry", "a"]);
  await page.getByLabel("Part of speech").selectOption("DET");
  t.deepEqual(await listed(1), ["a"]);
  await clear();
  await page.getByLabel("Text", { exact: true }).fill("burberry  HAS");
  t.deepEqual(await listed(4), ["Bur", "ber", "ry", "has"]);
  await page.getByLabel("Text", { exact: true }).fill("(.*");
  t.deepEqual(await listed(0), []);
  await clear();
  await page.getByLabel("Evidence").selectOption("several");
  t.deepEqual(await listed(1), ["Leeds"]);
});

test("the keyboard alone reaches a decision, and the two kinds of hard token read differently", async (t) => {
  const page = await visit(t, await build(t, { run: [coat] }), { view: "map" });
  await page.getByRole("application").press("ArrowUp");
  await textWith(region(page, "Decisions").getByRole("status"), "2 decisions");
  for (let i = 0; i < 5; i++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  const verdict = page.locator(".verdict");
  t.regex(
    await textWith(verdict, "Fusion"),
    /needs several sentences.*0\.93.*0\.20.*sentences 2 and 3 together give 0\.88/,
  );
  t.deepEqual(await page.locator(".paired .number").allTextContents(), ["2", "3"]);

  await page.keyboard.press("ArrowRight");
  t.regex(await textWith(verdict, "doubts"), /^The model doubts this word.* 0\.03/);
  t.deepEqual((await page.locator(".guesses p").allTextContents()).slice(-2), [
    "instead0.60",
    "boutique0.03",
  ]);
  await page.reload();
  t.is(await page.locator(".summary [aria-current]").textContent(), "boutique");
});

test("characters show whole, and markup shows as text", async (t) => {
  const page = await visit(t, await build(t, { run: [coat, odd] }), { document: odd.id });
  const text = "Seán £5 北京 👩‍🔬 <s>old</s> a<b </script><img src=x onerror=alert(1)>";
  t.is(await page.locator(".article li p").textContent(), text);
  t.is(await page.locator(".summary").textContent(), text);
  for (const parts of [".article .word", ".summary .word"]) {
    t.true((await page.locator(parts).allTextContents()).includes("👩‍🔬"));
  }
  await page.locator(".summary").getByText("👩‍🔬").click();
  t.is(await textWith(page.locator(".chosen .token"), "👩"), "👩‍🔬");

  await page.getByRole("link", { name: "Map" }).click();
  await page.getByLabel("Text", { exact: true }).fill("🔬");
  await textWith(region(page, "Decisions").getByRole("status"), "2 decisions");
  t.deepEqual(await page.locator(".decisions mark").allTextContents(), ["👩‍🔬", "👩‍🔬"]);
  t.is(await page.locator(".decisions small bdi").first().textContent(), odd.id);
  t.is(await page.locator("#app :is(s, b, img, script)").count(), 0);
});

test("the corpus view has the tables, the curves, and the tokens that changed mode", async (t) => {
  const decisions = { ...coat.decisions, 2: { mode: "CTX" }, 3: { mode: "OTHER" } };
  const warm = { ...coat, decisions, settings: { ...settings, temperature: 1 } };
  const page = await visit(t, await build(t, { cool: [coat], warm: [warm] }), { view: "corpus" });
  const row = (table, name) => page.locator(`${table} tbody tr`).filter({ hasText: name }).locator("td");
  await page.locator('svg[aria-label^="RmSent"]').waitFor();
  t.deepEqual((await row(".regions", "Depends on the article").allTextContents()).slice(0, 2), [
    "3",
    "37.5%",
  ]);
  t.deepEqual(await row(".deltas", "occlusion").allTextContents(), [
    "3.40 ",
    "3.00 ",
    "4.00 ",
    "3.00 ",
    "3.35 ",
    "",
    "n/a",
  ]);
  t.deepEqual(await page.locator(".cases mark").allTextContents(), ["ber", "has"]);

  const changes = region(page, "Tokens that changed mode");
  t.regex(await changes.textContent(), /Temperature: 0\.5 → 1.*2 of 8 tokens \(25\.0%\) changed mode/);
  t.deepEqual(await changes.locator("mark").allTextContents(), ["ry", "has"]);
  await changes.getByRole("button", { name: "FT to OTHER: 1" }).click();
  await changes.getByRole("link").filter({ hasText: "FT to OTHER" }).click();
  t.regex(await page.locator(".chosen").textContent(), /In warm it is OTHER/);
  await page.locator(".chosen").getByRole("link", { name: "warm" }).click();
  t.regex(await textWith(page.locator(".chosen"), "In cool"), /In cool it is FT/);
  t.regex(
    await page.locator("footer").textContent(),
    /some\/summarizer.*some\/language-model.*Temperature1D/,
  );
});

test("runs that cut a summary into other tokens are compared by word, as `compare` does", async (t) => {
  const summary = "Burberry has a Le|eds boutique|.";
  const other = { ...coat, summary, decisions: { 0: { mode: "FT" } }, settings: { temperature: 1 } };
  const page = await visit(t, await build(t, { pieces: [coat], whole: [other] }), { view: "corpus" });
  const changes = region(page, "Words that changed mode");
  t.regex(await changes.textContent(), /4 of 6 words \(66\.7%\) changed mode/);
  t.deepEqual(await changes.locator("mark").allTextContents(), ["Burberry", "has", "a", "."]);
  await changes.getByRole("link").filter({ hasText: "FT to CTX" }).click();
  await page.getByRole("navigation", { name: "Runs" }).getByRole("link", { name: "whole" }).click();
  t.regex(await textWith(page.locator(".chosen"), "In pieces"), /^has.*In pieces it is FT/);
});

test("with more than two runs, the corpus has the modes' curve, and a word can be followed through the runs", async (t) => {
  const step = (temperature, changes) => [{ ...coat, settings: { temperature }, ...changes }];
  const path = await build(t, {
    early: step(1, { decisions: { 3: { mode: "CTX" } } }),
    late: step(2, { decisions: { 1: { mode: "FT" } }, summary: "Burberry has a Le|eds boutique|." }),
    other: step(3, { decisions: {}, summary: "It sells coats|." }),
  });
  const page = await visit(t, path, { view: "corpus" });
  const curve = region(page, "Modes over the runs");
  await curve.locator("svg").waitFor();
  t.deepEqual(await curve.locator("[aria-label='x-axis tick label'] text").allTextContents(), [
    "early",
    "late",
    "other",
  ]);

  await page.goto(`${page.url().split("#")[0]}#document=coat&decision=3`);
  const rows = page.locator(".across-runs tbody tr");
  t.regex(await textWith(rows.first(), "early"), /^earlyCTX/);
  t.regex((await rows.allTextContents()).slice(1).join(" "), /^lateFT.* otherThis run has another summary/);
  await rows.getByRole("link", { name: "late" }).click();
  t.regex(await textWith(page.locator(".chosen h3"), "FT"), /^has/);
});

test("what a run or a file lacks is named, with the option that gives it", async (t) => {
  const bare = { ...coat, settings: {}, decisions: { 0: { hard: true } } };
  const empty = { ...bare, id: "empty", summary: "" };
  const path = await build(t, { run: [bare, { ...bare, id: "it's $big" }, empty] }, [
    "--embed",
    "coat",
    "empty",
  ]);
  const page = await visit(t, path);
  const options = () => page.locator(".missing code:visible").allTextContents();
  t.regex(await page.locator(".missing").textContent(), /every decision.* only 2 of the 3 documents/);

  await page.getByRole("link", { name: "Documents" }).click();
  await region(page, "Evidence").waitFor();
  t.deepEqual(await options(), ["--fusion", "--method direct-gradients", "--method occlusion --evaluate"]);
  await page.getByLabel("Next document").click();
  await page.getByText("does not hold").waitFor();
  t.is((await options()).at(-1), `sumscope report --embed='it'\\''s $big'`);
  t.is(await page.locator(".summary").textContent(), "Burberry has a Leeds boutique.");
  await page.getByLabel("Next document").click();
  await page.getByText("This summary is empty").waitFor();
  await page.getByRole("link", { name: "Corpus" }).click();
  await page.locator(".corpus").waitFor();
  t.regex((await options())[0], /^--method .* --evaluate$/);
  await page.goto(page.url().replace(/#.*/, "#document=gone"));
  await page.getByText("no document named “gone”").waitFor();
});

test("a file that was cut short says so", async (t) => {
  const path = await build(t, { run: [odd, coat] });
  writeFileSync(path, readFileSync(path).subarray(0, -200));
  const page = await visit(t, path, { document: "coat" });
  t.regex(await region(page, "Article").locator(".missing").textContent(), /damaged or cut short/);
});

test("every view fits a phone, and the page follows the system's theme until told otherwise", async (t) => {
  const long = { ...odd, id: "x".repeat(200), summary: "y".repeat(300), decisions: { 0: { mode: "FT" } } };
  const phone = { viewport: { width: 360, height: 700 }, colorScheme: "dark" };
  const page = await visit(t, await build(t, { run: [coat, long] }), {}, phone);
  for (const [route, ready] of [
    ["view=map", ".map svg"],
    ["document=coat", ".evidence-card .panels svg"],
    [`document=${long.id}`, ".verdict .hint"],
    ["view=corpus", ".corpus .panels svg"],
  ]) {
    await page.goto(page.url().replace(/#.*/, `#${route}`));
    await page.locator(ready).first().waitFor();
    t.is(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), 0, route);
  }
  const brightness = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
  t.true((await brightness()) < 50);
  await page.getByLabel("Switch between light and dark").click();
  t.true((await brightness()) > 200);
});

test("a model's own runs show their text whole, their scores' total and their costs", async (t) => {
  const folder = scratch(t);
  const [data, first, second, out] = ["data.jsonl", "first", "second", "report.html"].map((name) =>
    join(folder, name),
  );
  const text = "Seán paid £5 in 北京 👩‍🔬 for <s>Burberry</s>.";
  writeFileSync(data, JSON.stringify({ id: "odd", sentences: [text, "It rained."], summary: text }));
  const models = ["--model", TINY.model, "--lm", TINY.lm, "--threads", "1"];
  const analysis = [
    "--summary-field",
    "summary",
    "--method",
    "attention,lead",
    "--decisions",
    "0",
    "--evaluate",
  ];
  for (const args of [
    ["run", data, "--out", first, ...models, ...analysis],
    ["run", first, "--out", second, ...models, "--temperature", "1"],
    ["report", first, second, "--out", out, "--figures", folder],
  ]) {
    const { status, stderr } = await sumscope(args);
    t.is(status, 0, stderr);
  }
  t.true(["map", "curves", "costs", "map-2"].every((name) => existsSync(join(folder, `${name}.svg`))));

  const page = await visit(t, out, { document: "odd", decision: 0 });
  t.is(await page.locator(".article li p").first().textContent(), text);
  t.is(await page.locator(".summary").textContent(), text);
  for (const side of [".article", ".summary"]) {
    const words = await page.locator(`${side} .word`).allTextContents();
    t.deepEqual(
      ["Seán", "👩‍🔬", "Burberry"].filter((word) => !words.includes(word)),
      [],
    );
  }
  // Attention sums to 1 over the tokens, so it must over the words.
  const scores = await page
    .locator(".article .word")
    .evaluateAll((words) => words.map(({ title }) => Number(title)));
  t.true(Math.abs(scores.reduce((sum, score) => sum + score) - 1) < 0.005);

  await page.getByRole("link", { name: "Corpus" }).click();
  t.regex(
    await region(page, "Tokens that changed mode").textContent(),
    /in the 1 document that both runs have/,
  );
  await region(page, "Quality against cost").locator(".panels svg").nth(3).waitFor();
  const costs = await page.locator(".deltas td.numeric").allTextContents();
  t.true(Number(costs[0]) > 0);
  t.is(costs[1], "0");
});
