// The live page's two rules: nothing that the reader typed is lost, and no result stands beside input that did not make it.
import { join } from "node:path";
import ava from "ava";
import { seededUniforms } from "../../dist/base/random.js";
import { serve } from "../../dist/index.js";
import { browserTests, textWith, visit } from "../support/browser.js";
import { button, explain, settled, showsMoves, SUMMARY, task, TEXT } from "../support/live.js";
import { openTiny } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { serveTiny, until } from "../support/service.js";
import { OTHER } from "../support/tiny.js";

const test = browserTests(ava);
const article = (page) => page.getByLabel("Article", { exact: true }).and(page.locator("textarea"));
const toggle = (page, sentence) => page.getByRole("switch", { name: `Sentence ${sentence}`, exact: true });
const tab = (page, name) => page.getByRole("link", { name, exact: true }).click();

async function saved(t, page) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save page").click()]);
  const path = join(scratch(t), download.suggestedFilename());
  await download.saveAs(path);
  const copy = await visit(t, path);
  await copy.locator(".evidence-card").waitFor();
  return copy;
}

async function restart(t, service, scope, options) {
  await service.close();
  const again = await serve(scope, { port: Number(new URL(service.url).port), token: "", ...options });
  t.teardown(again.close);
}

test("a picked article, a reload and explaining the changed article all leave the reader's text within reach", async (t) => {
  const { link, scope } = await serveTiny(t, { articles: [{ id: "offered", text: "It rained." }] });
  const page = await explain(await visit(t, link));
  await toggle(page, 2).click();
  await page.reload();
  await page.locator(".trial").waitFor();
  await showsMoves(t, page, await scope.whatIf({ text: TEXT, summary: SUMMARY }, { without: [2] }));

  await button(page, "Explain the changed article").click();
  await until(async () => (await page.getByRole("switch").count()) === 2);
  await tab(page, "Input");
  await page.getByLabel("Pick an article").selectOption({ index: 1 });
  await until(async () => (await article(page).inputValue()) === "It rained.");
  await page.reload();
  for (let step = 0; step < 2; step++) await button(page, "Undo").click();
  t.is(await article(page).inputValue(), TEXT);
  await tab(page, "Result");
  t.false(await toggle(page, 2).isChecked());
});

test("work that is left unfinished says so, has a way on, and is saved as it is", async (t) => {
  const page = await visit(t, (await serveTiny(t)).url);
  let isHolding = true;
  await page.route(/what-if|live\/explain/, (route) => isHolding || route.continue());
  await article(page).fill(TEXT);
  await page.getByLabel("Opening words").fill("The bees");
  await button(page, "Explain").click();
  for (const name of ["Cancel", "Dismiss"]) await button(page, name).click();
  isHolding = false;
  await button(page, "Explain again").click();
  await page.locator(".alone").first().waitFor();
  t.regex(await page.locator(".summary").textContent(), /^The bees.*were given/);

  isHolding = true;
  await page.getByLabel("Method", { exact: true }).selectOption("occlusion");
  await button(page, /^Score “/).click();
  await button(page, "Cancel").click();
  await toggle(page, 1).click();
  const copy = await saved(t, page);
  t.regex(await copy.locator(".summary-card").textContent(), /has no result yet/);
  t.is(await copy.getByRole("alert").count(), 0);
  await task(page, "What the change does").getByRole("button", { name: "Cancel" }).click();
  t.regex(await page.locator(".summary-card").textContent(), /has no result yet/);
  isHolding = false;
  await button(page, "Find what the change does").click();
  await page.locator(".trial").waitFor();
});

test("verdicts and the four tests stay through later work, in a saved page too", async (t) => {
  const page = await explain(await visit(t, (await serveTiny(t)).url));
  await page.locator(".summary .word").first().click();
  await button(page, "Put direct-gradients to the four tests").click();
  await page.locator(".panels svg").first().waitFor();
  await page.getByLabel("Method", { exact: true }).selectOption("direct-gradients");
  await button(page, /^Score “/).click();
  await button(page, "Find citations").click();
  await page.locator(".citations").waitFor();
  await toggle(page, 1).click();
  await settled(page);
  for (const shown of [page, await saved(t, page)]) {
    t.regex(await shown.locator(".citations").textContent(), /article as it was/);
    await shown.locator(".panels svg").first().waitFor();
    if (shown === page) continue;
    await tab(shown, "Corpus");
    t.regex(await shown.locator(".corpus").textContent(), /four tests were run on 1 token/);
  }
});

test("after a restart with another model, every result is that model's, and the edits stay", async (t) => {
  const service = await serveTiny(t);
  const page = await explain(await visit(t, service.url));
  await settled(page);
  const scope = await openTiny(t, { model: OTHER });
  await restart(t, service, scope);
  await toggle(page, 2).click();
  await textWith(page.getByRole("alert"), "was restarted with other models");
  await page.locator(".trial").waitFor();
  await showsMoves(t, page, await scope.whatIf({ text: TEXT, summary: SUMMARY }, { without: [2] }));
  t.true((await page.locator("footer").textContent()).includes(OTHER));
});

test("after a restart with a token, the open tab asks for it and goes on", async (t) => {
  const service = await serveTiny(t);
  const page = await explain(await visit(t, service.url));
  await settled(page);
  await restart(t, service, service.scope, { token: "s3cret" });
  await toggle(page, 2).click();
  await page.locator("[name=token]").fill("s3cret");
  await button(page, "Open").click();
  await page.locator(".gate").waitFor({ state: "detached" });
  await button(page, "Try again").click();
  await showsMoves(t, page, await service.scope.whatIf({ text: TEXT, summary: SUMMARY }, { without: [2] }));
});

test("on a phone, a judge that cannot be fetched is named, and its message covers no control", async (t) => {
  const { url } = await serveTiny(t, {}, { judge: "./no-such-judge" });
  const phone = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
  const page = await explain(await visit(t, url, {}, phone));
  await button(page, "Find citations").tap();
  t.regex(await page.getByRole("alert").textContent(), /no model folder/);
  await toggle(page, 3).focus();
  const [control, bar] = await Promise.all(
    [toggle(page, 3), page.locator(".glance")].map((one) => one.boundingBox()),
  );
  t.true(control.y + control.height <= bar.y);
  await tab(page, "Input");
  t.is(await page.locator(".status li").count(), 0);
});

test("after each of many random steps, the results fit the input, and in the end all typed text can be had back", async (t) => {
  const { link, scope } = await serveTiny(t, {
    articles: [{ id: "offered", text: "It rained. Bees left.", summary: "Rain." }],
  });
  const page = await explain(await visit(t, link));
  const typed = [];
  const fresh = () => `Word${typed.push(`Word${typed.length}`) - 1} came.`;
  const ifEnabled = async (control) =>
    (await control.count()) > 0 && (await control.isEnabled()) && control.click();
  const inResult = (step) => async () => (await page.locator(".evidence-card").count()) > 0 && step();
  const inInput = (step) => () => tab(page, "Input").then(step);
  const steps = [
    inInput(() => article(page).fill(`${fresh()} The bees left. It rained.`)),
    inInput(() => page.getByLabel("Pick an article").selectOption({ index: 1 })),
    inInput(() => button(page, "Explain").click()),
    () => ifEnabled(page.getByRole("link", { name: "Result" })),
    inResult(() => toggle(page, 2).click()),
    inResult(async () => {
      await button(page, "Edit the text").click();
      await page.getByLabel("Text of sentence 1").fill(fresh());
      await button(page, "Edit the text").click();
    }),
    inResult(() => ifEnabled(button(page, "Explain the changed article"))),
    inResult(() => ifEnabled(button(page, "Undo all changes"))),
    () => ifEnabled(button(page, "Undo")),
    () => page.reload().then(() => page.locator(".masthead").waitFor()),
  ];

  const storedWork = () => page.evaluate(() => globalThis.sessionStorage.getItem("work"));
  let checked = 0;
  for (const draw of seededUniforms(40, "live page")) {
    await steps[Math.floor(draw * steps.length)]();
    await page.evaluate(
      () => new Promise((resolve) => globalThis.requestAnimationFrame(() => setTimeout(resolve))),
    );
    await settled(page);
    if ((await page.locator(".trial").count()) === 0) continue;
    // The shown moves must be the library's for the article that was explained, and the edits that are on the screen.
    const { steps: works, at } = JSON.parse(await storedWork());
    await button(page, "Edit the text").click();
    const kept = await page
      .locator(".editor textarea:enabled")
      .evaluateAll((all) => all.map(({ value }) => value));
    await button(page, "Edit the text").click();
    const { draft, explained } = works[at];
    const document = { text: explained.text, summary: await page.locator(".summary").textContent() };
    await showsMoves(t, page, await scope.whatIf(document, { edited: kept.join(" ") }));
    t.is(await page.getByText("You have changed the input").count(), Number(draft.text !== explained.text));
    checked++;
  }
  t.true(checked > 2 && typed.length > 2);

  // The history is in the tab's storage, which is also all that a reload has.
  const history = await storedWork();
  t.deepEqual(
    typed.filter((word) => !history.includes(`${word} `)),
    [],
  );
});
