import test from "ava";
import fc from "fast-check";
import { claimsOf, originOf } from "../../dist/text/claims.js";
import { clean, spansInto } from "../../dist/text/source.js";

const textsOf = (summary) => claimsOf(summary).map(({ text }) => text);

for (const [title, summary, expected] of [
  ["plain sentences", "It rained. Dr. Lee left.", ["It rained.", "Dr. Lee left."]],
  [
    "a heading and a list",
    "## Key points\n\n- It rained\n  1. Hard\n• Lee left",
    ["It rained", "Hard", "Lee left"],
  ],
  [
    "bold labels and headings",
    "**Weather**\n\n- **Rain:** It fell\n- **Snow**: None fell",
    ["It fell", "None fell"],
  ],
  ["bold words in a sentence", "**Lee** left *early* on `day 2`.", ["Lee left early on day 2."]],
  [
    "lead-ins",
    "Sure! Here is a summary in 9 words:\n\nIt rained.\n\nSummary: Lee left.",
    ["It rained.", "Lee left."],
  ],
  ["a lead-in on the same line", "Here's the summary: It rained.", ["It rained."]],
  ["small talk", "It rained.\n\nI hope this helps! Let me know if you need more.", ["It rained."]],
  ["links", "[Lee](https://a.example/b) left. See [the site](https://a.example).", ["Lee left."]],
  ["code, rules and pictures", "```\nx = 1\n```\n\n---\n\n![A map](map.png)\n\nIt rained.", ["It rained."]],
  ["a quotation of two lines", "> It rained and\n> the river rose.", ["It rained and the river rose."]],
  ["indented plain text", "    It rained.\r\n\r\n<s> was seen.", ["It rained.", "was seen."]],
  [
    "a sentence that only looks like a pointer",
    "More people left. Sources say so.",
    ["More people left.", "Sources say so."],
  ],
]) {
  test(`claims: ${title}`, (t) => t.deepEqual(textsOf(summary), expected));
}

const piece = fc.constantFrom(
  "Zoe\u0308",
  "won",
  "£5m.",
  "It",
  "北京",
  "😀",
  "**",
  "- ",
  "1. ",
  "# ",
  "> ",
  "[a](b)",
  ":",
  "\n",
  "\r\n\r\n",
  " ",
  "\u00a0",
  "\ud800",
);

test("each word of a claim leads back to itself in the summary, and on into its cleaned form", (t) => {
  const property = fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
    const summary = pieces.join("");
    const into = spansInto(clean(summary), summary);
    let reached = 0;
    for (const claim of claimsOf(summary)) {
      t.true(originOf(claim).start >= reached);
      reached = originOf(claim).end;
      for (const { 0: word, index } of claim.text.matchAll(/Zoë|won|北京|😀/gu)) {
        const origin = originOf(claim, { start: index, end: index + word.length });
        t.is(summary.slice(origin.start, origin.end).normalize(), word);
        t.is(clean(summary).slice(into(origin).start, into(origin).end), word);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a summary longer than one parse loses no sentence", (t) => {
  t.is(textsOf("The river rose again. ".repeat(1500)).length, 1500);
});
