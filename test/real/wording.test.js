// No sentence about a token may contradict that token's numbers. The records are those of real models.
import test from "ava";
import fc from "fast-check";
import { gatherStats, open } from "../../dist/index.js";
import { renderExplanation } from "../../dist/render/terminal/explanation.js";
import { tokenName } from "../../dist/render/wording.js";
import { wordsOf } from "../../dist/text/words.js";
import { reference } from "../support/agreement.js";
import { collect } from "../support/scopes.js";
import { checkStatements } from "../support/statements.js";
import { DEVICE } from "../support/tiny.js";

const scope = await open({ ...DEVICE, threads: undefined });
const records = await collect(scope.explainAll(reference("../planted-errors.jsonl")));
const decisions = records.flatMap((record) => record.decisions);
const shown = (record) => renderExplanation(record, { colour: false, width: 10_000 });
const section = (record, title) =>
  shown(record)
    .split("\n\n")
    .find((text) => text.startsWith(title)) ?? "";

test("a finding holds for every real decision, and for any mix of their numbers", (t) => {
  for (const decision of decisions) checkStatements(t, decision);
  const one = fc.constantFrom(...decisions);
  const mixed = fc.property(one, one, one, ({ mode }, { probability }, { sentences }) =>
    checkStatements(t, { mode, probability, sentences }),
  );
  fc.assert(mixed, { seed: 1, numRuns: 1000 });
});

test("the records have the cases that could mislead", (t) => {
  t.true(decisions.some(({ mode, probability }) => /PT|FT/.test(mode) && probability.full < 1e-6));
  t.true(
    decisions.some(
      ({ mode, probability }) => mode === "CTX" && probability.empty > 0.5 && probability.full < 0.01,
    ),
  );
});

test("the terminal and stats list as known only tokens that are predicted", async (t) => {
  let listed = 0;
  for (const record of records) {
    const rows = section(record, "Predicted with no article")
      .split("\n")
      .filter((line) => /^ +[PF]T +“/.test(line));
    const predicted = record.decisions.filter(
      ({ mode, probability }) => /PT|FT/.test(mode) && probability.full >= 0.5,
    );
    t.true(rows.length <= predicted.length);
    for (const row of rows) t.regex(row, /^ +[PF]T +(“[^”]*”).* (?:0\.[5-9]\d|1\.00) \1$/);
    listed += rows.length;
  }
  t.true(listed > 0);
  const { PT, FT } = (await gatherStats(records)).cases;
  t.true(PT.length + FT.length > 0);
  for (const { target, top, confidence } of [...PT, ...FT])
    t.true(top.full.text === target && confidence >= 0.5);
});

test("a sentence is cited only for words that it raises, within one sentence of the summary", (t) => {
  let quotes = 0;
  for (const record of records) {
    const { text } = record.summary;
    for (const [, line, number] of section(record, "Evidence").matchAll(/^ {2}(“.*)\n {4}← (\d+)\./gm)) {
      for (const [, quote] of line.matchAll(/“(.*?)” \(/g)) {
        quotes++;
        t.notRegex(quote, /\. /);
        const raised = (start) =>
          wordsOf(text, record.decisions)
            .filter((word) => word.end > start && word.end <= start + quote.length)
            .flatMap(({ tokens }) => record.decisions.slice(...tokens))
            .every(({ mode, sentences }) => mode !== "CTX" || sentences[number - 1] >= 0.1);
        t.true(
          [...text.matchAll(/\S/g)].some(({ index }) => text.startsWith(quote, index) && raised(index)),
          quote,
        );
      }
    }
  }
  t.true(quotes >= records.length);
  const invented = records.find(({ id }) => id === "invent");
  t.regex(section(invented, "Evidence"), /No one sentence adds 0\.1.*“demolished”/);
  t.regex(section(invented, "Less likely"), /“make” \(<0\.01, from 0\.9\d\)/);
});

test("words to check are marked in the summary, and alternatives are whole words", (t) => {
  const text = shown(records.find(({ id }) => id === "num"));
  const [summary, , flags] = text.split("\n\n")[1].split("\n");
  t.is(flags.slice(summary.indexOf("420,000")).slice(0, 7), "^^^^^^^");
  t.regex(text, /“420,000”.*prefers “240”, as in “£240,000”/);
  for (const record of records) t.notRegex(shown(record), /<\/?s>/);
  t.deepEqual(
    ["</s>", "<|im_end|>", "<s>"].map((text) => tokenName({ text })),
    ["(end of summary)", "(end of summary)", "(start of summary)"],
  );
});
