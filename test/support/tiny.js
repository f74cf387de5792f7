import { fileURLToPath } from "node:url";

export const fixture = (path) => fileURLToPath(new URL(`../fixtures/${path}`, import.meta.url));

/** See scripts/fixtures/tiny_models.py for how the three differ. */
export const TINY = { model: fixture("tiny/summarizer"), lm: fixture("tiny/lm") };
/** The summarizer's. The others have one more entry, for <mask>. */
export const VOCABULARY = 588;
export const JUDGE = fixture("tiny/judge");
export const OTHER = fixture("tiny/other");

/** `npm run test:stand-in` and `check:cuda` set the device. One thread, since test files run side by side. */
export const DEVICE = { device: process.env.SUMSCOPE_TEST_DEVICE ?? "cpu", dtype: "fp32", threads: 1 };
if (DEVICE.device.startsWith("privateuseone")) await import("../stand-in/device.js");
export const TINY_FLAGS = ["--model", TINY.model, "--lm", TINY.lm, "--device", "cpu", "--threads", "1"];

export const OTTERS = {
  id: "otters",
  sentences: ["Otters have returned to a river.", "The site is being kept secret.", "Nobody was stung."],
  summary: "The otters have returned",
};
