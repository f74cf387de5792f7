// How the page shows evidence: in long articles, where it is weak or against a word, and without sentence probing.
import { join } from "node:path";
import ava from "ava";
import { writeReport } from "../../dist/index.js";
import { browserTests, region, textWith, visit } from "../support/browser.js";
import { longRecord } from "../support/long-record.js";
import { madeRecord, withoutProbing } from "../support/made-records.js";
import { scratch } from "../support/scratch.js";

const test = browserTests(ava);

async function open(t, record, route = { document: record.id, decision: 0 }, options = {}) {
  const out = join(scratch(t), "report.html");
  await writeReport([record], { out });
  return visit(t, out, route, options);
}

// A sentence has 20 tokens, so these lie in sentences 3, 51 and 96. The fourth is noise beside the others.
const PEAKS = [{ 45: 2, 1005: -8, 1905: 4, 600: 0.1 }, { 45: 0.02 }, {}];
const LONG = longRecord(2000, 3, (decision, length) =>
  Array.from({ length }, (_, i) => PEAKS[decision][i] ?? 0),
);

/** Waits until the pane shows the word that has this score. */
async function comesIntoView(page, score) {
  await page.locator(".article").waitFor();
  await page.waitForFunction((title) => {
    const pane = globalThis.document.querySelector(".article");
    const [word, frame] = [pane.querySelector(`[title="${title}"]`), pane].map((one) =>
      one?.getBoundingClientRect(),
    );
    return word && word.top >= frame.top && word.bottom <= frame.bottom;
  }, score);
}

test("the strongest word comes first though it is against, and the strip steps on from it", async (t) => {
  const page = await open(t, LONG);
  await comesIntoView(page, "−8");
  t.regex(await page.locator(".top-words small").first().textContent(), /^−8/);
  const place = (start) => textWith(page.locator(".place"), start);
  t.regex(await place("Place 2"), /of 3: sentence 51, .* −8$/);

  const strip = page.getByRole("group", { name: "Places of the evidence" });
  await strip.getByRole("button", { name: "Next place" }).click();
  t.regex(await place("Place 3"), /sentence 96/);
  await comesIntoView(page, "+4");
  await page.keyboard.press("ArrowDown");
  t.regex(await place("Place 1"), /sentence 3,/);
  await comesIntoView(page, "+2");
  await page.keyboard.press("ArrowUp");
  await comesIntoView(page, "+4");
  t.is((await page.locator(".article li p").allTextContents()).join(""), LONG.source.text);
  t.true((await page.locator(".article .word").count()) < 1500);

  await page.locator(".summary .word").nth(2).click();
  await place("No place has evidence");
  t.true(await strip.getByRole("button", { name: "Previous place" }).isDisabled());
});

test("on a phone, a tap on the strip goes to the nearest place", async (t) => {
  const phone = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
  const page = await open(t, LONG, undefined, phone);
  await page.locator(".strip .track").tap({ position: { x: 16, y: 10 } });
  await comesIntoView(page, "+2");
  t.is(await page.evaluate(() => globalThis.document.documentElement.scrollWidth), 360);
});

test("weak evidence is pale, and is called weak", async (t) => {
  const page = await open(t, LONG, { document: "long", decision: 1 });
  await textWith(page.locator(".key"), "weak evidence");
  const strength = await page
    .locator("[data-best]")
    .evaluate(({ style }) => style.getPropertyValue("--strength"));
  t.is(strength, "0.020");
});

test("a word has the mode of its token that is least likely without the article", async (t) => {
  const record = madeRecord("year", [
    { text: "18", mode: "OTHER", probability: { full: 1, empty: 0.9, lm: 0.1 } },
    { text: "49", probability: { full: 1, empty: 0.004, lm: 0.01 } },
  ]);
  const page = await open(t, record, { document: "year", decision: 0, sum: "word" });
  t.regex(await page.locator(".summary .word").getAttribute("title"), /^CTX/);
  t.is(await page.locator(".chosen h3 .badge").textContent(), "CTX");
});

test("without probing, every view says that P_sent is unknown", async (t) => {
  const page = await open(t, withoutProbing(madeRecord("quick", ["Rain", " fell"])));
  await textWith(region(page, "Article"), "P_sent is unknown");
  t.regex(await page.locator(".verdict").textContent(), /Whether one sentence is enough is unknown/);
  t.regex(await page.locator(".legend").textContent(), /CTX-Hd unknown/);
  t.is(await page.locator(".alone, .matrix").count(), 0);
  await page.locator(".guesses").waitFor();

  await page.getByRole("link", { name: "Map", exact: true }).click();
  const filter = page.getByLabel("Evidence", { exact: true }).and(page.locator("select"));
  await filter.selectOption("unprobed");
  t.notRegex(await filter.textContent(), /sentence/);
  t.regex(await textWith(region(page, "Decisions"), "2 decisions"), /best sentence unknown/);

  await page.getByRole("link", { name: "Corpus", exact: true }).click();
  const facts = await textWith(region(page, "Modes and their parts of speech"), "CTX-Hd are unknown");
  t.regex(facts, /n\/aof CTX decisions are hard/);
});
