// Citations with facebook/bart-large-mnli, which is downloaded.
import test from "ava";
import { open } from "../../dist/index.js";
import { LEAST_SUPPORT } from "../../dist/report/wording.js";
import { agreesOnClaims, reference } from "../support/agreement.js";
import { collect } from "../support/scopes.js";
import { DEVICE } from "../support/tiny.js";

const scope = await open({ ...DEVICE, threads: undefined, citeOnly: true });
const results = await collect(scope.citeAll(reference("../planted-errors.jsonl")));
const sentencesOf = (name) => results.find(({ id }) => id === name).sentences;

test("the judge and the summarizer read a claim as transformers does", async (t) => {
  await agreesOnClaims(t, scope, "real", 0.003);
});

test("the documented threshold fails each wrong summary, and passes the right one", (t) => {
  const fails = (id) => sentencesOf(id).some(({ support }) => support < LEAST_SUPPORT);
  t.deepEqual(["ok", "swap", "num", "neg", "date", "invent", "anto"].filter(fails), [
    "swap",
    "num",
    "neg",
    "date",
    "invent",
    "anto",
  ]);
});

for (const [id, sentence, wrong, instead] of [
  ["num", 0, "£420,000", "£240,000"],
  ["swap", 1, "Peter Lindqvist", "Maria Okafor"],
  ["neg", 1, "lose", "not lose"],
  ["anto", 0, "passed", "failed"],
]) {
  test(`"${wrong}" is the riskiest span, and the source says "${instead}"`, (t) => {
    const [riskiest] = sentencesOf(id)[sentence].spans;
    t.true(riskiest.text.includes(wrong), riskiest.text);
    t.is(riskiest.instead, instead);
  });
}
