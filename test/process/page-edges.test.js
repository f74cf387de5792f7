// The page at its edges: a small phone, a great many documents, a run cut short, and addresses typed by hand.
/* global document, innerWidth, scrollY, scrollTo */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import ava from "ava";
import { writeReport } from "../../dist/index.js";
import { browserTests, onMap, region, textWith, visit } from "../support/browser.js";
import { sumscope } from "../support/cli.js";
import { invent } from "../support/invented.js";
import { collect, openTiny } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { TINY_FLAGS } from "../support/tiny.js";

const test = browserTests(ava);
const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

const plain = { sentences: ["Profits fell|.", "A shop opened|."], summary: "A shop opened in Leeds|." };
const many = (length, changes = () => ({})) =>
  Array.from({ length }, (_, i) => invent({ ...plain, id: `d${i}`, ...changes(i) }));

async function written(t, records) {
  const out = join(scratch(t), "report.html");
  await writeReport(records, { out });
  return out;
}

const tally = (page, expected) => textWith(page.locator(".tally [role=status]"), expected);
const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
const notices = async (page) => (await page.getByRole("alert").allTextContents()).join(" ");

async function swipe(page, [x1, y1], [x2, y2]) {
  const session = await page.context().newCDPSession(page);
  const touch = (type, share) =>
    session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: type === "touchEnd" ? [] : [{ x: x1 + share * (x2 - x1), y: y1 + share * (y2 - y1) }],
    });
  await touch("touchStart", 0);
  for (const share of [0.25, 0.5, 0.75, 1]) await touch("touchMove", share);
  await touch("touchEnd");
}

test("on a small phone, a drag in any direction lists an area, and both are then in view", async (t) => {
  const records = many(3, () => ({ decisions: { 0: { at: [1, 1] } } }));
  for (const [from, to] of [
    [
      [0.9, 1.4],
      [1.1, 0.7],
    ],
    [
      [1.2, 0.6],
      [0.8, 1.4],
    ],
    [
      [0.6, 1.1],
      [1.4, 0.9],
    ],
  ]) {
    const page = await visit(t, await written(t, records), {}, PHONE);
    await page.locator(".map svg").first().waitFor();
    await page.locator(".map").scrollIntoViewIfNeeded();
    await swipe(page, await onMap(page, ...from), await onMap(page, ...to));
    t.regex(await tally(page, " in "), /^3 decisions/);
    for (const part of [".map .area", ".decisions li"]) {
      const { y, height } = await page.locator(part).first().boundingBox();
      t.true(y >= 0 && y + height <= 640, part);
    }
    t.true(await page.locator(".modes button > .muted").first().isVisible());
    t.is(await overflow(page), 0);
  }
});

test("on a phone, every one of many taps on a dot opens that dot's word", async (t) => {
  const records = many(2, (i) => ({ decisions: { 4: { at: [1, 1.9 - i] } } }));
  const page = await visit(t, await written(t, records), {}, PHONE);
  for (let tap = 0; tap < 12; tap++) {
    await page.locator(".map").scrollIntoViewIfNeeded();
    await page.locator(".map svg").first().waitFor();
    await page.touchscreen.tap(...(await onMap(page, 1, 1.9)));
    await region(page, "Evidence").waitFor();
    t.regex(page.url(), /document=d0&decision=4$/);
    await page.goBack();
  }
});

test("a new decision opens at the top, and the tabs and Back keep the reader's word and link", async (t) => {
  const page = await visit(t, await written(t, many(3)), {}, { viewport: { width: 1400, height: 400 } });
  const links = page.locator(".decisions a");
  await links.nth(2).press("Enter");
  await region(page, "Evidence").waitFor();
  await page.evaluate(() => scrollTo(0, 300));
  await page.goBack();
  await links.nth(2).and(page.locator(":focus")).waitFor();
  await links.nth(3).press("Enter");
  await page.waitForFunction(() => document.querySelector(".chosen") && scrollY === 0);
  const word = await page.locator(".chosen .token").textContent();
  for (const name of ["Map", "Documents"]) await page.getByRole("link", { name, exact: true }).click();
  t.is(await page.locator(".chosen .token").textContent(), word);

  await page.locator(".matrix").press("ArrowDown");
  t.not(await page.locator(".chosen .token").textContent(), word);
});

test("an area outside the map is cut to it, Clear restores the menus, and a quotation mark finds both kinds", async (t) => {
  const records = many(1, () => ({ summary: "A “|shop|” opened|." }));
  const page = await visit(t, await written(t, records), { view: "map", area: "0,90,0,90", tag: "NONE" });
  await page.locator(".map .area").waitFor();
  t.is(await overflow(page), 0);
  await page.getByRole("button", { name: "Clear" }).click();
  t.is(await page.getByLabel("Part of speech").evaluate(({ selectedIndex }) => selectedIndex), 0);
  await page.getByRole("searchbox").fill('"');
  t.regex(await tally(page, "2 decisions"), /^2 decisions/);
});

test("on a small phone, an unscored word leaves the article room, and no chart is clipped", async (t) => {
  const scope = await openTiny(t, {
    methods: ["attention", "direct-gradients"],
    decisions: [0],
    evaluate: true,
  });
  const documents = ["a", "b"].map((id) => ({
    id,
    text: "Otters came. The bees left.",
    summary: "Bees left.",
  }));
  const path = await written(t, await collect(scope.explainAll(documents)));
  const page = await visit(t, path, { document: "a", method: "attention" }, PHONE);
  await page.locator(".summary .word").last().tap();
  await textWith(page.locator(".missing"), "has no scores");
  t.is(await page.locator(".article").evaluate((one) => one.scrollHeight - one.clientHeight), 0);

  await page.getByRole("link", { name: "Corpus" }).tap();
  await page.locator(".panels svg").first().waitFor();
  const clipped = await page.locator(".corpus .figure svg text").evaluateAll((labels) =>
    labels.flatMap((label) => {
      const [own, frame] = [label, label.closest("svg")].map((one) => one.getBoundingClientRect());
      return own.left < frame.left - 1 || own.right > frame.right + 1 ? label.textContent : [];
    }),
  );
  t.deepEqual([clipped, await overflow(page)], [[], 0]);
});

test("a small drag around a dot lists it, however near a border it lies", async (t) => {
  const places = [
    [1.999, 1.999],
    [0.001, 0.001],
    [0.501, 1.499],
    [1.499, 0.001],
  ];
  const decisions = Object.fromEntries(places.map((at, i) => [i, { at }]));
  const page = await visit(
    t,
    await written(
      t,
      many(2, () => ({ decisions: { ...decisions, 4: { at: [1, 1] }, 5: { at: [1, 1] } } })),
    ),
  );
  for (const place of places) {
    const [x, y] = await onMap(page, ...place);
    await page.mouse.move(x - 7, y - 7);
    await page.mouse.down();
    await page.mouse.move(x + 7, y + 7, { steps: 3 });
    await page.mouse.up();
    t.regex(await tally(page, " in "), /^2 decisions/, String(place));
    await page.getByRole("button", { name: "Clear" }).click();
  }
});

test("filters move nothing, and a list keeps its place and the focus", async (t) => {
  const changed = (mode) =>
    many(60, () => ({ decisions: { 0: { mode }, 1: { mode } }, settings: { temperature: mode.length } }));
  const folder = scratch(t);
  const paths = ["LM", "CTX"].map((mode) => {
    const path = join(folder, `${mode}.jsonl`);
    writeFileSync(
      path,
      changed(mode)
        .map((record) => `${JSON.stringify(record)}\n`)
        .join(""),
    );
    return path;
  });
  const out = join(folder, "report.html");
  t.is((await sumscope(["report", ...paths, "--out", out])).status, 0);

  const page = await visit(t, out, {}, { viewport: { width: 1400, height: 500 } });
  const card = page.getByRole("group", { name: "Filter by mode" }).getByRole("button").nth(1);
  await page.locator(".map svg").waitFor();
  await page.evaluate(() => scrollTo(0, 100));
  const before = await card.boundingBox();
  for (const expected of ["120 decisions", "360 decisions"]) {
    await card.click();
    await tally(page, expected);
    t.deepEqual([await card.boundingBox(), await page.evaluate(() => scrollY)], [before, 100]);
  }

  await page.getByRole("link", { name: "Corpus" }).click();
  const changes = region(page, "Tokens that changed mode");
  const links = changes.locator(".decisions a");
  await changes.getByRole("button", { name: /^Show more/ }).press("Enter");
  await links.nth(119).waitFor();
  t.true(await links.nth(40).evaluate((link) => link === document.activeElement));
  await links.nth(100).scrollIntoViewIfNeeded();
  const top = await changes.locator(".scroll").evaluate((pane) => pane.scrollTop);
  await links.nth(100).click();
  await page.locator(".chosen").waitFor();
  await page.goBack();
  await links.nth(119).waitFor();
  t.is(await changes.locator(".scroll").evaluate((pane) => pane.scrollTop), top);
});

test("each part of an address that the report cannot follow is named", async (t) => {
  const path = await written(t, many(2));
  for (const [route, notice] of [
    [{ run: "2" }, /no run “2”/],
    [{ run: "first" }, /no run “first”/],
    [{ view: "atlas" }, /no view “atlas”/],
    [{ tag: "INTJ" }, /No decision is tagged “INTJ”/],
    [{ modes: "CTX,XYZ" }, /no mode “XYZ”/],
    [{ support: "much" }, /no kind of evidence “much”/],
    [{ area: "1,2" }, /“1,2” is no area/],
    [{ view: "corpus", cell: "LM to PT" }, /No token changed from “LM to PT”/],
    [{ document: "d0", sentence: "99" }, /no cited sentence “99”/],
  ]) {
    const page = await visit(t, path, route);
    await page.getByRole("alert").waitFor();
    t.regex(await notices(page), notice);
  }
});

test("a plus typed into the address is a plus", async (t) => {
  const settings = { methods: ["attention", "s+occlusion"] };
  const path = await written(
    t,
    many(2, (i) => ({ id: `c++ ${i}`, settings })),
  );
  const page = await visit(t, path);
  await page.evaluate(() => (document.location.hash = "document=c++%201&method=s+occlusion"));
  await region(page, "Evidence").waitFor();
  t.is(await page.locator(".article-card [aria-pressed=true]").textContent(), "s+occlusion");
  t.is(await notices(page), "");
});

test("no heading or key says what the numbers beside it deny", async (t) => {
  const none = { full: 0.001, empty: 0.002, lm: 0.001 };
  const modes = ["FT", "PT", "LM", "CTX"];
  const decisions = Object.fromEntries(
    modes.map((mode, i) => [i, { mode, probability: none, sentences: [0.001, 0.004] }]),
  );
  const path = await written(
    t,
    many(1, () => ({ decisions })),
  );
  for (const [decision, mode] of modes.entries()) {
    const page = await visit(t, path, { document: "d0", decision });
    await region(page, "Evidence").waitFor();
    t.regex(
      await page.locator(".chosen h3").textContent(),
      new RegExp(`${mode} The mode also depends on the other guesses`),
    );
    t.regex(await page.locator(".key").textContent(), /^No sentence makes the word likelier/);
  }
});

test("a long article says where it was cut, and a Markdown summary keeps its lines and stays text", async (t) => {
  const text = Array.from({ length: 400 }, (_, i) => `Otter ${i} came home.`).join(" ");
  const summary = "## Otters\n\n- **One** came <b>home</b>\n- See [more](javascript:alert(1))";
  const [record] = await collect(
    (await openTiny(t, { verbatim: true })).explainAll([{ id: "long", text, summary }]),
  );
  const page = await visit(t, await written(t, [record]), {}, PHONE);
  t.regex(await page.locator(".unread").textContent(), /^The model stopped here.*Otter 399 came home\.$/);
  const read = (await page.locator(".article li p").allTextContents()).join("");
  t.is(
    (read + (await page.locator(".unread p").textContent())).replaceAll(" ", ""),
    text.replaceAll(" ", ""),
  );
  t.is((await page.locator(".summary").innerText()).replaceAll("↵", ""), summary);
  t.deepEqual([await page.locator(".summary :is(a, b)").count(), await overflow(page)], [0, 0]);
});

test("a run of 2,000 documents is counted whole, and any of them is found", async (t) => {
  const page = await visit(
    t,
    await written(
      t,
      many(2000, (i) => (i === 1987 ? { summary: "A zebra opened" } : {})),
    ),
  );
  t.is(await tally(page, "decisions"), "11,997 decisions");
  await page.getByRole("searchbox").fill("zebra");
  await tally(page, /^1 decision/);
  await page.locator(".decisions a").click();
  t.regex(await page.locator(".picker").textContent(), /1,988 of 2,000/);
  await page.getByPlaceholder("Go to an id").fill("d3");
  await page.keyboard.press("Enter");
  t.regex(await textWith(page.locator(".picker"), "4 of"), /4 of 2,000/);
});

test("an unfinished run with failures says what it lacks, in every view", async (t) => {
  const folder = scratch(t);
  const [data, out] = [join(folder, "data.jsonl"), join(folder, "run")];
  const rows = ["Otters came.", " ", "Bees left.", "Rain fell.", "Roads shut.", "Nobody saw."];
  writeFileSync(data, rows.map((text) => JSON.stringify({ text })).join("\n"));
  await sumscope(["run", data, "--out", out, "--shard", "1/2", ...TINY_FLAGS]);
  const report = join(folder, "report.html");
  t.is((await sumscope(["report", out, "--out", report])).status, 0);
  const page = await visit(t, report);
  for (const name of ["Map", "Documents", "Corpus"]) {
    await page.getByRole("link", { name, exact: true }).click();
    t.regex(
      await page.locator("main > .missing").first().textContent(),
      /incomplete: 1 set aside.*shard 0\/2 never/,
    );
  }
});
