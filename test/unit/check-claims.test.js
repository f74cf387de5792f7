import test from "ava";
import fc from "fast-check";
import { claimsOf, originOf, partsOf } from "../../dist/check/claims/claims.js";
import { clean, spansInto } from "../../dist/text/source.js";

const textsOf = (summary) => claimsOf(summary).map(({ text }) => text);

/** A claim as the judge is asked it, and in brackets what is passed over. */
const shown = (summary) =>
  [...partsOf(summary)]
    .map((part) => ({ ...(part.reason ? part : originOf(part)), part }))
    .sort((a, b) => a.start - b.start)
    .map(({ start, end, part }) => {
      if (part.reason) return `${part.kind === "unreadable" ? "!" : ""}(${summary.slice(start, end)})`;
      return part.absent ? `lacks: ${part.absent}` : part.statement;
    });

for (const [summary, ...expected] of [
  ["It rained. Dr. Lee left.", "It rained.", "Dr. Lee left."],
  ["## Key points\n\n- It rained\n• Lee left", "(Key points)", "It rained", "Lee left"],
  ["**Lee** left *early* on `day 2`.", "Lee left early on day 2."],
  ["> It rained and\n> the river rose.", "It rained and the river rose."],
  ["    It rained.\r\n\r\n<b>Lee</b> left.", "It rained.", "Lee left."],
  ["\ufeffIt cost £2\n\nIt ends in 2027", "It cost £2", "It ends in 2027"],
  // What asserts something, wherever it stands.
  ["## Keys never expire", "Keys never expire"],
  ["# Mayor Resigns\nIt rained.", "Mayor Resigns", "It rained."],
  ["**Fatal fire**\n\n| A | B |\n|-|-|\n| c | d |", "Fatal fire", "(| A | B |)", "c, B: d"],
  ["Forty died.\n---\nIt rained.\n===", "Forty died.", "It rained."],
  ["```markdown\n- It shut.\n```\n~~~\nForty died.\n~~~", "It shut.", "Forty died."],
  [
    "The fire killed 40, and we did two things:\n- We left.",
    "The fire killed 40, and we did two things",
    "We left.",
  ],
  ["Here is a summary of how 40 died:", "Here is a summary of how 40 died"],
  ["I hope this helps the 40 widows.", "I hope this helps the 40 widows."],
  ["More than 40 died, says [the BBC](https://a.example).", "More than 40 died, says the BBC."],
  ["- **Forty died:** it rained.", "Forty died: it rained."],
  ["![Forty died](a.png)", "Forty died"],
  ["It rained. <think>Forty died.</think>", "It rained.", "Forty died."],
  ["<div>Forty died.</div>\n\n[^1]: Lee left.", "Forty died.", "([^1])", ": Lee left."],
  ['```json\n{"days": 365}\n```\nIt rained.', '!(```json\n{"days": 365}\n```)', "It rained."],
  ["## It is free\nSure, you can.", "It is free", "Sure, you can."],
  ["Forty died.\n</think>\nIt rained.", "Forty died.", "It rained."],
  ["Lee left. See https://a.example/b.", "Lee left.", "See https://a.example/b."],
  ["Points: 30 points", "Points: 30 points"],
  ['{"answer": "It rained."}', '!({"answer": "It rained."})'],
  // What does not.
  [
    "Sure! Here is a summary in 9 words:\nIt rained.",
    "(Sure!)",
    "(Here is a summary in 9 words:)",
    "It rained.",
  ],
  [
    "TL;DR: It rained. Let me know if you need more.",
    "(TL;DR:)",
    "It rained.",
    "(Let me know if you need more.)",
  ],
  ["Great question! It rained.", "(Great question!)", "It rained."],
  [
    "Lee left [1, 2]. It rained.[3] It shut (Source 3).",
    "Lee left.",
    "([1, 2])",
    "It rained.",
    "([3])",
    "It shut.",
    "((Source 3))",
  ],
  ["It shut【4:0†source】 at 5 m² [doc2].", "It shut at 5 m².", "(【4:0†source】)", "([doc2])"],
  ["1. It shut. 2. Lee left 3) It rained", "(1.)", "It shut.", "(2.)", "Lee left", "(3))", "It rained"],
  ["1. Deaths rose to 2. Lee left.", "(1.)", "Deaths rose to 2.", "Lee left."],
  ["<think>Be short.</think>It rained.", "(<think>Be short.</think>)", "It rained."],
  ["It shut .<n>Lee left<br>It rained", "It shut .", "Lee left", "It rained"],
  // A value is read with its label.
  ["- **Deaths:** £2 million\n- **Injuries**: None", "Deaths: £2 million", "Injuries: None"],
  ["## Injuries\n- None\n- Lee has left.", "(Injuries)", "Injuries: None", "Lee has left."],
  ["| Item | Value |\n|---|---|\n| Closed | Monday |", "(| Item | Value |)", "Closed: Monday"],
  ["Plan | Price\n--|--\nTeam | $12", "(Plan | Price)", "Plan: Team, Price: $12"],
  // Remarks on the source.
  ["The text does not mention its owner.", "lacks: its owner"],
  ["I couldn’t find any information about its hours.", "lacks: its hours"],
  ["The cause is not stated in the provided passage.", "lacks: The cause"],
  ["The article doesn't name the cause, but 40 died.", "lacks: the cause", "but 40 died."],
  ["Three died and the cause was not specified.", "Three died", "lacks: the cause"],
  ["It is not stated who lit the fire.", "lacks: who lit the fire"],
  ["I don't know.", "(I don't know.)"],
  ["The report does not mention the fire.", "The report does not mention the fire."],
]) {
  test(JSON.stringify(summary), (t) => t.deepEqual(shown(summary), expected));
}

const markup = fc.constantFrom(
  ..."** * _ ` ``` ```js ~~~ - • # ## > | |---| --- === : . ? ! [ ] ( ) ![ <think> </think> <n> <b> <x> <!-- --> 1. 2) [1]".split(
    " ",
  ),
  ...[
    "\n",
    "\n\n",
    "\r\n",
    "\t",
    "\ufeff",
    "\0",
    "](a)",
    "https://a.b/",
    "Here is a summary",
    "The text does not say",
    ", but",
  ],
);

test("every word is read by the judge or listed with a reason, whatever stands around it", (t) => {
  const piece = fc.tuple(fc.oneof(markup, fc.constant("WORD")), fc.constantFrom("", " ", " ", "\n"));
  const property = fc.property(fc.array(piece, { maxLength: 30, size: "max" }), (pieces) => {
    const summary = pieces.map(([text, gap], i) => (text === "WORD" ? ` zebra${i}x` : text) + gap).join("");
    const parts = [...partsOf(summary)];
    for (const { 0: word, index } of summary.matchAll(/zebra\d+x/g)) {
      const holds = ({ start, end }) => start <= index && index + word.length <= end;
      const isRead = (part) => (part.absent ?? part.statement).includes(word) && holds(originOf(part));
      // A fence's one word names its language.
      const isLanguage = /(?:```|~~~)\s$/.test(summary.slice(0, index));
      t.true(
        isLanguage || parts.some((part) => (part.reason ? holds(part) : isRead(part))),
        JSON.stringify([summary, word]),
      );
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});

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

test("a summary of any length loses no sentence", (t) => {
  t.is(textsOf("The river rose again. ".repeat(1500)).length, 1500);
});
