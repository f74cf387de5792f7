/* global document */
// The steps that the tests of the live page share.

export const TEXT =
  "Otters came on Monday. The bees left the <b>river</b>. Nobody saw <img src=x onerror=alert(1)>.";
export const SUMMARY = "Otters came on Monday, and the <i>bees</i> left.";

export const button = (page, name) => page.getByRole("button", { name, exact: typeof name === "string" });
export const task = (page, label) => page.locator(".status li").filter({ hasText: label });
export const settled = (page) => page.waitForFunction(() => !document.querySelector(".status .running"));

export async function explain(page, text = TEXT, summary = SUMMARY) {
  await page.getByLabel("Article", { exact: true }).fill(text);
  await page.getByLabel("Summary", { exact: true }).fill(summary);
  await button(page, "Explain").click();
  await page.locator(".top-words").waitFor();
  return page;
}

/** The probabilities that the summary's words show are those of the library's `result`, in the digits shown. */
export async function showsMoves(t, page, { words }) {
  await settled(page);
  const titles = await page.locator(".summary .word").evaluateAll((all) => all.map(({ title }) => title));
  t.is(titles.length, words.length);
  words
    .toSorted((a, b) => a.start - b.start)
    .forEach(({ before, after }, i) => {
      const shown = titles[i].split(" → ").map((digits) => Math.log(Number(digits)));
      t.true(Math.abs(shown[0] - before) < 0.06 && Math.abs(shown[1] - after) < 0.06, titles[i]);
    });
}
