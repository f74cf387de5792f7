// The page as a reader uses it, on records straight from the tiny models.
/* global document, innerHeight, KeyboardEvent, scrollY, scrollTo */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import ava from "ava";
import { readDocuments, writeReport } from "../../dist/index.js";
import { browserTests, onMap, region, textWith, visit } from "../support/browser.js";
import { collect, openTiny } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { JUDGE } from "../support/tiny.js";

const ARTICLES = (await collect(readDocuments("examples/articles.jsonl"))).slice(0, 3);
const test = browserTests(ava);
const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true };

const recordsOf = async (t, documents, options) =>
  collect((await openTiny(t, options)).explainAll(documents));

async function written(t, records) {
  const out = join(scratch(t), "report.html");
  await writeReport(records, { out });
  return out;
}

const pageOf = async (t, documents, options) => written(t, await recordsOf(t, documents, options));

const OTTERS = {
  id: "otters",
  text: "Otters have returned to a river. The site is being kept secret. Nobody was stung by the 12 bees.",
  summary: "- The site is secret\n- Nobody was stung by the 40 bees",
};

test("choosing a sentence lights its citations, read by the model or not, and flagged words are marked", async (t) => {
  const page = await visit(t, await pageOf(t, [OTTERS], { judge: JUDGE, cite: true, maxSourceTokens: 30 }), {
    document: "otters",
  });
  const sentences = page.getByRole("group", { name: "Sentences of the summary" }).getByRole("button");
  await sentences.first().click();
  t.regex(await textWith(page.locator(".article li.cited"), "site"), /^2 The site is being/);
  await sentences.last().click();
  t.regex(await textWith(page.locator(".article mark.cited"), "bees"), /stung by the 12 bees\.$/);
  t.true((await page.locator(".summary .flagged").allTextContents()).includes("40"));
});

test("a word to check lights its evidence", async (t) => {
  const page = await visit(t, await pageOf(t, [OTTERS]), {}, PHONE);
  await region(page, "Evidence").getByRole("link", { name: "40" }).click();
  const cited = page.locator(".article li.cited");
  t.regex(await cited.textContent(), /12 bees/);
  await page.waitForFunction(() => {
    const { top, bottom } = document.querySelector("li.cited").getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight + 1;
  });
});

test("words are listed as the method ranks them, and a repeated one names its sentence", async (t) => {
  const text = "The otters came. The bees left. Nobody saw.";
  const options = {
    methods: ["lead", "s+occlusion"],
    decisions: [1],
    foil: "x",
    fusion: true,
    maxSourceTokens: 20,
  };
  const page = await visit(t, await pageOf(t, [{ ...OTTERS, text }], options), { method: "lead" });
  await page.locator(".top-words").waitFor();
  t.deepEqual(
    (await page.locator(".top-words .word").allTextContents())
      .slice(0, 2)
      .map((word) => word.replace(/\s+/g, " ").trim()),
    ["The rank 1 in sentence 1", "otters rank 2"],
  );
  t.is(
    await page
      .locator(".article .word")
      .first()
      .evaluate(({ style }) => style.getPropertyValue("--strength")),
    "1.000",
  );
  t.regex(
    await region(page, "Article").locator(".missing").first().textContent(),
    /read only the first 18 tokens/,
  );

  await page.locator(".summary .word").last().click();
  t.regex(
    await textWith(region(page, "Article").locator(".missing"), "has no scores"),
    /because only decisions 1 were scored/,
  );
});

test("a bad link says so, fast keys are all counted, and figures can be saved", async (t) => {
  const page = await visit(t, await pageOf(t, [OTTERS]), { decision: "999", method: "shap" });
  await region(page, "Evidence").waitFor();
  t.regex((await page.getByRole("alert").allTextContents()).join(), /no decision “999”.*no method “shap”/);

  await page.locator(".summary .word").first().click();
  await page.evaluate(() => {
    for (let i = 0; i < 5; i++)
      document.body.dispatchEvent(
        new KeyboardEvent("keydown", { key: "ArrowRight", shiftKey: true, bubbles: true }),
      );
  });
  t.regex(page.url(), /decision=5\b/);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Save this heat map").click(),
  ]);
  t.regex(readFileSync(await download.path(), "utf8"), /^<svg[^]*>Otters</);
});

test("the run switch follows the article, and the address keeps the state", async (t) => {
  const first = await recordsOf(t, ARTICLES);
  const renamed = first.toReversed().map((record, i) => ({ ...record, id: `other-${i}` }));
  const second = await recordsOf(t, renamed, { temperature: 2 });
  const page = await visit(t, await written(t, [...first, ...second]), {
    document: first[0].id,
    decision: "2",
  });
  await page.getByRole("button", { name: /light and dark/ }).click();
  await page.getByRole("link", { name: "run 2", exact: true }).first().click();
  await page.waitForURL(/document=other-2&decision=2/);

  await page.getByRole("link", { name: "Map" }).click();
  await page.getByRole("button", { name: /^CTX/ }).click();
  await page.getByLabel("Text", { exact: true }).pressSequentially("the");
  const tally = page.locator(".tally [role=status]");
  const before = await tally.textContent();
  await page.reload();
  t.is(await tally.textContent(), before);
  t.is(await page.getByLabel("Text", { exact: true }).inputValue(), "the");
  t.is(await page.evaluate(() => document.documentElement.style.colorScheme), "dark");
  t.regex(await page.locator(".modes .hint").textContent(), /whatever the filters/);

  await page.getByRole("link", { name: "Corpus" }).click();
  await page.locator(".moves button").first().click();
  await page.evaluate(
    () =>
      new Promise(
        (resolve) => (globalThis.addEventListener("scroll", () => setTimeout(resolve, 50)), scrollTo(0, 300)),
      ),
  );
  await page.reload();
  await page.locator(".moves button[aria-pressed=true]").waitFor();
  await page.waitForFunction(() => scrollY === 300);
});

test("a drag near a region's corner and its key both list the whole region", async (t) => {
  const records = await recordsOf(
    t,
    ARTICLES.map((article) => ({ ...article, summary: article.text.slice(100, 200) })),
  );
  const ctx = records.flatMap(({ decisions }) => decisions).filter(({ mode }) => mode === "CTX").length;
  const page = await visit(t, await written(t, records));
  const [[left, bottom], [right, top]] = [await onMap(page, 0.5, 0.5), await onMap(page, 2, 2)];
  await page.mouse.move(right - 3, top + 3);
  await page.mouse.down();
  await page.mouse.move(left + 3, bottom - 3, { steps: 2 });
  await page.mouse.up();
  const whole = `${ctx} decisions in 0.50–2.00 × 0.50–2.00`;
  const tally = page.locator(".tally [role=status]");
  t.is(await textWith(tally, " in "), whole);
  await page.getByRole("button", { name: "Clear" }).click();
  await page.getByRole("application").press("c");
  t.is(await textWith(tally, " in "), whole);
});

test("the filter finds whole words first, whichever the apostrophe", async (t) => {
  const summary = "a Atlantic’s otter";
  const [record] = await recordsOf(t, [{ ...OTTERS, summary }]);
  const path = await written(t, [record]);
  const spelling = (start, end) =>
    record.decisions.filter((token) => token.start < end && start < token.end).length;
  for (const [text, expected] of [
    ["a", spelling(0, 1)],
    ["atlantic's", spelling(2, 12)],
    ["ott", spelling(13, 16)],
  ]) {
    const page = await visit(t, path, { view: "map", text });
    t.is(parseInt(await page.locator(".tally [role=status]").textContent()), expected);
  }
});

test("on a phone, a chosen word's verdict and evidence are in view, and no scrolling box holds another", async (t) => {
  const page = await visit(t, await pageOf(t, ARTICLES), { document: ARTICLES[0].id }, PHONE);
  await region(page, "Evidence").waitFor();
  await page.locator(".summary .word").nth(3).tap();
  async function isInView(part) {
    const { y, height } = await page.locator(part).boundingBox();
    return y >= 0 && y + height <= 800;
  }
  t.true((await isInView(".summary [aria-current]")) && (await isInView(".glance")));
  t.true(
    (await page.locator(".glance").textContent()).includes(
      await page.locator(".verdict strong").first().textContent(),
    ),
  );
  await page.getByRole("button", { name: "Show the evidence" }).tap();
  t.true((await isInView(".article")) && (await isInView(".glance")));
  const scrolling = await page
    .locator(".reader *")
    .evaluateAll((all) =>
      all
        .filter((one) => /auto|scroll/.test(globalThis.getComputedStyle(one).overflowY))
        .map(({ className }) => className),
    );
  t.deepEqual(scrolling, ["article scroll"]);
});

test("a cited summary opens on its unsupported sentence, and the article goes to the best citation first", async (t) => {
  const [record] = await recordsOf(t, [OTTERS], { judge: JUDGE, cite: true });
  const [first, second] = record.summary.sentences;
  const citations = [2, 0].map((i) => ({ ...record.source.sentences[i], score: 0.5 }));
  for (const citation of citations) citation.text = record.source.text.slice(citation.start, citation.end);
  Object.assign(first, { support: 0.9, verdict: "supported", spans: [] });
  Object.assign(second, { support: 0.1, verdict: "unsupported", citations });
  const page = await visit(t, await written(t, [record]));
  const chosen = page.locator(".citations [aria-pressed=true]");
  t.regex(await chosen.textContent(), /40 bees.*Not supported/);
  await chosen.click();
  t.regex(await page.locator("[data-citation]").textContent(), /^3/);
  t.is(await page.getByText("Save this heat map").count(), 0);
  await page.getByRole("button", { name: "Next citation" }).click();
  t.regex(await textWith(page.locator("[data-citation]"), "Otters"), /^1/);
});
