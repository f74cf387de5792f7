// The live page in a browser, against the real server on the tiny models.
/* global document, getComputedStyle, innerHeight, innerWidth */
import { join } from "node:path";
import ava from "ava";
import { serve } from "../../dist/index.js";
import { browserTests, region, textWith, visit } from "../support/browser.js";
import { button, explain, settled, showsMoves, SUMMARY, task, TEXT } from "../support/live.js";
import { scratch } from "../support/scratch.js";
import { inHand, serveTiny, SLOW, startServer, until } from "../support/service.js";
import { fixture, TINY } from "../support/tiny.js";

const test = browserTests(ava);

test("paste, switch a sentence off, edit, and save what is shown", async (t) => {
  const { url, scope } = await serveTiny(t);
  const page = await explain(await visit(t, url));
  t.is(await page.locator(".summary").textContent(), SUMMARY);
  const whatIf = (change) => scope.whatIf({ text: TEXT, summary: SUMMARY }, change);

  await page.getByRole("switch", { name: "Sentence 2" }).click();
  await showsMoves(t, page, await whatIf({ without: [2] }));

  await button(page, "Edit the text").click();
  const box = page.getByLabel("Text of sentence 1");
  await box.fill("Otters came on .");
  await box.press("ArrowLeft");
  await box.pressSequentially("<u>Friday", { delay: 30 });
  const change = { without: [2], replace: [{ from: "Monday", to: "<u>Friday" }] };
  const expected = await whatIf({ ...change, regenerate: true });
  await showsMoves(t, page, expected);
  t.is(await page.locator(".moved-words bdi").first().textContent(), expected.words[0].text.trim());

  await button(page, "Write the summary again").click();
  const rewritten = page.locator(".rewritten");
  const kept = await rewritten.evaluate(({ childNodes }) =>
    Array.from(childNodes, (node) => (node.nodeName === "DEL" ? "" : node.textContent)).join(""),
  );
  t.is(kept.replace(/\s/g, ""), expected.regenerated.replace(/\s/g, ""));

  await page.locator(".summary .word").nth(3).click();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save page").click()]);
  const path = join(scratch(t), download.suggestedFilename());
  await download.saveAs(path);
  const saved = await visit(t, path);
  t.is(await saved.locator(".rewritten").textContent(), await rewritten.textContent());
  await showsMoves(t, saved, expected);
  t.is(await saved.locator(".summary [aria-current]").textContent(), "Monday");
  t.is(await saved.locator(".top-words").textContent(), await page.locator(".top-words").textContent());
  t.deepEqual(await saved.locator(".article del").allTextContents(), [
    "Monday",
    "The bees left the <b>river</b>.",
  ]);
  t.is(await saved.getByRole("switch").count(), 0);

  await button(page, "Undo all changes").click();
  await page.locator(".summary .inked").first().waitFor();
  t.is(await page.locator(".trial, main img, main b, main i, main u").count(), 0);
});

test("a picked article's summary comes first, and methods, tests and citations add up", async (t) => {
  const { link: url, scope } = await serveTiny(t, { articles: [{ id: "<otters>", text: TEXT }] });
  const { summary } = await scope.explain({ text: TEXT });
  const page = await visit(t, url);
  await page.getByLabel("Pick an article").selectOption({ index: 1 });
  await until(async () => (await page.getByLabel("Article", { exact: true }).inputValue()) === TEXT);
  // The tiny models are too quick to be watched, so the page is asked what it has drawn.
  await page.evaluate((text) => {
    new globalThis.MutationObserver(() => {
      const shown = document.querySelector(".summary");
      if (shown?.textContent === text && !shown.querySelector(".word")) globalThis.cameFirst = true;
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
  }, summary.text);
  await page.getByLabel("Summary", { exact: true }).press("Control+Enter");
  await textWith(region(page, "Evidence"), "by direct-gradients");
  t.true(await page.evaluate(() => globalThis.cameFirst));

  const words = page.locator(".summary .word");
  await words.first().click();
  await page.getByLabel("Method").selectOption("occlusion");
  await button(page, /^Score “/).click();
  await textWith(region(page, "Evidence"), "by occlusion");
  const first = await page.locator(".top-words").textContent();
  await words.last().click();
  await button(page, "Score this word by occlusion").click();
  await button(page, "Put occlusion to the four tests").click();
  await page.locator(".panels svg").first().waitFor();
  await button(page, "Find citations").click();
  await page.getByRole("group", { name: "Sentences of the summary" }).waitFor({ state: "attached" });
  await words.first().click();
  await until(async () => (await page.locator(".top-words").textContent()) === first);
  await button(page, "direct-gradients").click();
  await textWith(region(page, "Evidence"), "by direct-gradients");
});

test("long work shows its progress and can be cancelled, and a newer edit replaces an older one", async (t) => {
  const { url, scope } = await serveTiny(t);
  const page = await explain(await visit(t, url), SLOW.text, SLOW.summary);
  await page.getByLabel("Method").selectOption("occlusion");
  await button(page, /^Score “/).click();
  await textWith(task(page, "occlusion for"), /\d%/);
  await button(page, "Cancel").click();
  await inHand(url, 0);
  t.regex(await task(page, "occlusion for").textContent(), /Cancelled/);
  t.true(scope.runtime.takeUsage().passes < 700);

  // The first edit's request is held back, so that its answer would come last.
  const held = [];
  await page.route("**/what-if", (route) => held.push(route) > 1 && route.continue());
  await page.getByRole("switch", { name: "Sentence 1", exact: true }).click();
  await until(() => held.length > 0);
  const dropped = page.waitForEvent("requestfailed");
  await page.getByRole("switch", { name: "Sentence 2", exact: true }).click();
  t.is(await dropped, held[0].request());
  await showsMoves(
    t,
    page,
    await scope.whatIf({ text: SLOW.text, summary: SLOW.summary }, { without: [1, 2] }),
  );
});

test("a refusal and a fault of the server say their cause, and lose nothing", async (t) => {
  const { url } = await serveTiny(t, {}, { judge: TINY.lm });
  const page = await visit(t, url);
  const long = "word ".repeat(1500);
  await page.getByLabel("Article", { exact: true }).fill(TEXT);
  await page.getByLabel("Summary", { exact: true }).fill(long);
  await button(page, "Explain").click();
  t.regex(await page.getByRole("alert").textContent(), /the decoder has room for/);
  await page.reload();
  await page.getByRole("link", { name: "Input" }).click();
  t.is(await page.getByLabel("Summary", { exact: true }).inputValue(), long);

  await explain(page);
  await button(page, "Find citations").click();
  t.regex(await page.getByRole("alert").textContent(), /tiny\/lm/);
  t.is(await page.locator(".summary").textContent(), SUMMARY);
});

test("after a lost connection the page says so, can be saved, and goes on with a new server", async (t) => {
  const flags = ["--min-length", "4", "--max-length", "14"];
  const { child, url, ended } = await startServer(t, flags);
  const page = await explain(await visit(t, url), SLOW.text, SLOW.summary);
  await page.getByLabel("Method").selectOption("occlusion");
  await button(page, /^Score “/).click();
  await textWith(task(page, "occlusion for"), /\d%/);
  child.kill("SIGKILL");
  await ended;
  t.regex(await page.getByRole("alert").textContent(), /connection to the server was lost/);
  await button(page, "Dismiss").click();
  await page.getByRole("switch", { name: "Sentence 1", exact: true }).click();
  await textWith(task(page, "What the change does"), "was lost");
  await Promise.all([page.waitForEvent("download"), button(page, "Save page").click()]);

  const { scope } = await serveTiny(t);
  const again = await serve(scope, { port: Number(new URL(url).port), token: "" });
  t.teardown(again.close);
  await button(page, "Try again").click();
  await showsMoves(t, page, await scope.whatIf({ text: SLOW.text, summary: SLOW.summary }, { without: [1] }));
});

test("with a token, the keyboard alone opens the page and changes the article", async (t) => {
  const { url } = await serveTiny(t, { token: "s3cret" });
  const page = await visit(t, url);
  const { keyboard } = page;
  async function type(locator, text) {
    await locator.and(page.locator(":focus")).waitFor();
    await keyboard.press("Control+A");
    await keyboard.insertText(text);
  }
  await type(page.locator("[name=token]"), "wrong");
  await keyboard.press("Enter");
  await textWith(page.getByRole("alert"), "not its token");
  await type(page.locator("[name=token]"), "s3cret");
  await keyboard.press("Enter");
  await type(page.getByLabel("Article", { exact: true }), TEXT);
  await keyboard.press("Control+Enter");
  await page.locator(".top-words").waitFor();

  const first = page.getByRole("switch", { name: "Sentence 1" }).and(page.locator(":focus"));
  for (let presses = 0; (await first.count()) === 0; presses++) {
    t.true(presses < 25);
    await keyboard.press("Tab");
  }
  await keyboard.press("Space");
  await page.locator(".trial").waitFor();
  t.false(await first.isChecked());
});

test("on a dark phone, a chat model's cut article fits, and a change past the cut says so", async (t) => {
  const chat = fixture("families/qwen2");
  const { url } = await serveTiny(t, {}, { model: chat, lm: chat });
  const phone = {
    viewport: { width: 360, height: 640 },
    hasTouch: true,
    isMobile: true,
    colorScheme: "dark",
  };
  const page = await explain(await visit(t, url, {}, phone), SLOW.text.repeat(3), "");
  const fits = () => page.evaluate(() => document.documentElement.scrollWidth <= 360 && innerWidth === 360);
  t.true(await fits());
  await button(page, "Edit the text").tap();
  await page.getByLabel("Text of the unread rest").fill(`${SLOW.text} The end.`);
  t.regex(await page.locator(".trial").textContent(), /no difference in the part that the model reads/);
  await button(page, "Edit the text").tap();
  await page.locator(".summary .word").first().tap();
  await page.getByRole("switch", { name: "Sentence 1", exact: true }).tap();
  await settled(page);
  t.true(await fits());
  const { top, bottom } = await page
    .locator(".glance")
    .evaluate((one) => one.getBoundingClientRect().toJSON());
  t.true(top >= 0 && bottom <= (await page.evaluate(() => innerHeight)));
  t.regex(await page.locator(".glance").textContent(), /words? moved/);
  t.is(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(17, 19, 23)");
});

/** Holds back the page's own request for probing, and lists what every question asked and whether its record was probed. */
async function holdProbing(page) {
  const [held, asked] = [[], []];
  await page.route("**/live/explain", (route) => {
    const { options = {}, record } = route.request().postDataJSON();
    asked.push([Object.keys(options)[0], record?.decisions[0].sentences !== undefined]);
    return options.probing ? held.push(route) : route.continue();
  });
  return { held, asked };
}

test("the sentences are probed last, and other questions do not wait for that", async (t) => {
  const { url, scope } = await serveTiny(t);
  const page = await visit(t, url);
  const { held, asked } = await holdProbing(page);
  await explain(page);
  await until(() => held.length > 0);
  t.deepEqual(asked, [
    [undefined, false],
    ["methods", false],
    ["probing", false],
  ]);

  await page.getByLabel("Method").selectOption("occlusion");
  await button(page, /^Score “/).click();
  await textWith(region(page, "Evidence"), "by occlusion");
  await page.getByRole("switch", { name: "Sentence 2" }).click();
  await page.locator(".moved-words").waitFor();
  await button(page, "Undo all changes").click();
  t.regex(await page.locator(".key").textContent(), /P_sent is unknown/);
  t.is(await page.locator(".alone").count(), 0);

  await held[0].continue();
  await page.locator(".alone").first().waitFor();
  await textWith(region(page, "Evidence"), "by occlusion");
  await page.locator(".summary .word").first().click();
  await page.keyboard.press("Shift+ArrowLeft");
  await page.waitForURL((address) => !address.hash.includes("sum=word"));
  const index = new URLSearchParams(new URL(page.url()).hash.slice(1)).get("decision");
  const { sentences } = (await scope.explain({ text: TEXT, summary: SUMMARY })).decisions[index];
  await until(async () => {
    const shown = await page
      .locator(".alone .bar")
      .evaluateAll((bars) => bars.map(({ style }) => style.getPropertyValue("--share")));
    return shown.every((p, i) => Math.abs(p - sentences[i]) < 2e-4);
  });
  t.notRegex(await page.locator("footer").textContent(), /Probing/);
});

test("a method that needs the probing brings it early, and the page keeps it", async (t) => {
  const { url } = await serveTiny(t);
  const page = await visit(t, url);
  const { held, asked } = await holdProbing(page);
  await explain(page);
  await until(() => held.length > 0);
  for (const method of ["s+occlusion", "attention"]) {
    await page.getByLabel("Method").selectOption(method);
    await button(page, /^Score “/).click();
    await textWith(region(page, "Evidence"), `by ${method}`);
  }
  await settled(page);
  t.is(await page.locator(".alone").count(), 3);
  t.deepEqual(asked.slice(3), [
    ["methods", false],
    ["methods", true],
  ]);
});
