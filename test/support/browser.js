import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** The browser that `CHROMIUM` names, or else the one on the PATH. Undefined if there is none. */
export const BROWSER =
  process.env.CHROMIUM ??
  process.env.PATH.split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
    .find((path) => existsSync(path));

export function launch() {
  return chromium.launch({ executablePath: BROWSER, args: ["--disable-gpu", "--disable-quic"] });
}

let browser;

/** Gives a file's `test`, which has a browser at hand, or else skips. */
export function browserTests(ava) {
  if (!BROWSER)
    console.warn("The report's browser tests are skipped: put chromium on the PATH, or set CHROMIUM.");
  ava.before(async () => (browser = BROWSER && (await launch())));
  ava.after.always(() => browser?.close());
  return BROWSER ? ava.serial : ava.serial.skip;
}

/**
 * Opens a report, or a server's page. Any request but for the file itself or to that server, and any complaint of the
 * page, fails the test. The browser's own remark on a request that failed is none.
 */
export async function visit(t, path, route = {}, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options });
  const isLive = path.startsWith("http:");
  const file = isLive ? new URL(path).href : pathToFileURL(path).href;
  const isOwn = (url) => (isLive ? url.startsWith(new URL("/", file).href) : url.split("#")[0] === file);
  const faults = [];
  page.on("request", (request) => isOwn(request.url()) || faults.push(request.url()));
  page.on("console", (message) => {
    if (!(isLive && message.text().startsWith("Failed to load resource"))) faults.push(message.text());
  });
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  t.teardown(async () => {
    await page.close();
    if (faults.length > 0) throw new Error(faults.join("\n"));
  });
  page.setDefaultTimeout(30_000);
  await page.goto(`${file}#${new URLSearchParams(route)}`);
  return page;
}

export const region = (page, name) => page.getByRole("region", { name, exact: true });

/** The text of an element, once it holds `expected`. */
export const textWith = (locator, expected) => locator.filter({ hasText: expected }).textContent();

/** Where a pair of distances is on the screen, going by the axes' own labels. */
export async function onMap(page, x, y) {
  async function middle(axis, label) {
    const box = await page
      .locator(`.map [aria-label="${axis}-axis tick label"]`)
      .getByText(label, { exact: true })
      .boundingBox();
    return axis === "x" ? box.x + box.width / 2 : box.y + box.height / 2;
  }
  const along = async (axis, value) =>
    (1 - value / 2) * (await middle(axis, "0")) + (value / 2) * (await middle(axis, "2"));
  return [await along("x", x), await along("y", y)];
}
