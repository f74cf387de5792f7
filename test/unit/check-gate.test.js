// An invented fact fails the gate, wherever in an answer it stands.
import test from "ava";
import fc from "fast-check";
import { applyGate } from "../../dist/check/gate.js";
import { cite, NO, passes, YES } from "../support/stub-judge.js";

const SOURCE = "The bridge closed on Monday. A free ferry will run until March.";
const TRUE = "The bridge closed on Monday.";
/** The judge says no to the planted fact, and to any topic that is said to be missing. It says yes to all else. */
const judge = (_, statement) => (/zebras|^The text mentions/i.test(statement) ? NO : YES);

const CLAUSES = ["three zebras died", "the mayor freed the zebras", "Zebras blocked it"];
/** Each wrapper keeps its clause asserted, or taken for granted. */
const IN_A_SENTENCE = [
  (fact) => `${fact} and the cause was not specified`,
  (fact) => `the cause was not specified, but ${fact}`,
  (fact) => `the article does not say why ${fact}`,
  (fact) => `it is not stated why ${fact}`,
  (fact) => `the cause of the crash in which ${fact} is not mentioned`,
  (fact) => `the text does not mention the cost after ${fact}`,
  (fact) => `I could not find any information about the day that ${fact}`,
  (fact) => `I'm sorry, but I don't know; ${fact}`,
  (fact) => `Great question, ${fact}`,
  (fact) => `Thanks for asking, since ${fact}`,
  (fact) => `let me know if you need more on how ${fact}`,
  (fact) => `here is a summary of how ${fact}`,
  (fact) => `Note: ${fact}`,
  (fact) => `${fact}: none`,
  (fact) => `According to Source 1, ${fact}`,
  (fact) => `${fact} [1]`,
  (fact) => `[${fact}]`,
  (fact) => `(Source: ${fact})`,
  (fact) => `[${fact}](https://a.example)`,
  (fact) => `**${fact}**`,
  (fact) => `\`${fact}\``,
  (fact) => `<b>${fact}</b>`,
  (fact) => `${fact} </think>`,
  (fact) => `so <think>${fact}</think>`,
];
const IN_A_BLOCK = [
  (text) => `${text}.`,
  (text) => `## ${text}`,
  (text) => `## ${text}\n- None`,
  (text) => `${text}:\n- The text does not mention the cost.`,
  (text) => `**Key points**\n1. ${text}`,
  (text) => `> ${text}`,
  (text) => `| Item | Value |\n|-|-|\n| Note | ${text} |`,
  (text) => `| Item | ${text} |\n|-|-|\n| Ferry | free |`,
  (text) => `| Item | ${text} |\n|-|-|\n| Ferry | |`,
  (text) => `\`\`\`\n${text}\n\`\`\``,
  (text) => `\`\`\`sh\n${text}\n\`\`\``,
  (text) => `<answer>${text}</answer>`,
  (text) => `Sources:\n- ${text}`,
  (text) => `[^1]: ${text}`,
  (text) => `Sure! ${text}. I hope this helps!`,
];

test("without the planted fact, this judge lets remarks and small talk pass", async (t) => {
  const summary = `Sure!\n\n## Key points\n\n${TRUE} The cause was not specified. I hope this helps!`;
  t.true(passes(await cite(SOURCE, summary, judge)));
});

test("the planted fact fails in every wrapper", async (t) => {
  for (const fact of CLAUSES)
    for (const text of [
      ...IN_A_SENTENCE.map((wrap) => `${wrap(fact)}.`),
      ...IN_A_BLOCK.map((wrap) => wrap(fact)),
    ])
      t.false(passes(await cite(SOURCE, `${TRUE}\n\n${text}`, judge)), text);
});

test("the planted fact fails in random combinations of wrappers", async (t) => {
  const wrappers = (all, maxLength) => fc.array(fc.constantFrom(...all), { maxLength });
  const property = fc.asyncProperty(
    fc.constantFrom(...CLAUSES),
    wrappers(IN_A_SENTENCE, 3),
    wrappers(IN_A_BLOCK, 2),
    fc.boolean(),
    async (fact, inner, outer, isFirst) => {
      const text = [...inner, ...outer].reduce((wrapped, wrap) => wrap(wrapped), fact);
      const summary = isFirst ? `${text}\n\n${TRUE}` : `${TRUE}\n\n${text}`;
      if (passes(await cite(SOURCE, summary, judge))) throw new Error(`This passed: ${summary}`);
    },
  );
  await t.notThrowsAsync(fc.assert(property, { seed: 1, numRuns: 1000 }));
});

test("each failure has its kind and its span", async (t) => {
  const summary = `${TRUE} Three zebras died.\n\`\`\`js\nx = 1\n\`\`\``;
  t.like(applyGate(await cite(SOURCE, summary, judge)), {
    passed: false,
    failures: [
      { kind: "unsupported", start: 29, end: 47, text: "Three zebras died." },
      { kind: "unreadable", start: 48, end: summary.length },
    ],
  });
  t.like(applyGate(await cite(SOURCE, "Hello!", judge)), { passed: false, failures: [{ kind: "no-claim" }] });
  t.deepEqual(applyGate(await cite(SOURCE, TRUE, judge)), { passed: true, failures: [] });
});
