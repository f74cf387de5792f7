// Citations with google/flan-t5-large, which is downloaded.
import test from "ava";
import { open } from "../../dist/index.js";
import { agreesOnClaims, reference } from "../support/agreement.js";
import { collect } from "../support/scopes.js";
import { DEVICE } from "../support/tiny.js";

const PLANS = "Team plan\n\nIt costs $12 a month.\n\nEnterprise plan\n\nIt costs $40 a month.";
const VISIT =
  "Doctor: How old are you?\nPatient: I'm forty three.\nDoctor: Do you smoke?\nPatient: No.\nDoctor: Any allergies to penicillin?\nPatient: Yes.";
const BRIDGE = "The Tay bridge closed on Monday. Nobody was injured. Repairs will cost £2 million.";
const REVENUE = "| Region | Q1 revenue | Q2 revenue |\n| --- | --- | --- |\n| EMEA | $8.2M | $7.6M |";
const TRIAL = "Data can be hosted in the EU.\n\nEvery plan has a 14-day free trial.";

const scope = await open({ ...DEVICE, threads: undefined, citeOnly: true });
const results = await collect(scope.citeAll(reference("../planted-errors.jsonl")));
const sentencesOf = (name) => results.find(({ id }) => id === name).sentences;

test("the judge answers as it does in transformers", async (t) => {
  await agreesOnClaims(t, scope, { kind: "t5", judge: "google/flan-t5-large" }, 0.003);
});

test("the documented threshold passes the two right summaries, and no other", (t) => {
  t.deepEqual(
    results.flatMap((result) => (result.passed ? result.id : [])),
    ["ok", "para"],
  );
});

for (const [text, right, wrong] of [
  [PLANS, "The Team plan costs $12 a month.", "The Team plan costs $40 a month."],
  [VISIT, "The patient is 43 and allergic to penicillin.", "The patient has no allergy to penicillin."],
  [BRIDGE, "- **Injuries:** None", "- **Deaths:** £2 million"],
  [BRIDGE, "The text does not mention the weather.", "The text does not mention the cost of repairs."],
  [REVENUE, "EMEA revenue fell from Q1 to Q2.", "EMEA revenue rose from $7.6M in Q1 to $8.2M in Q2."],
  [TRIAL, "You can try it for two weeks at no charge.", "Please call us for a full refund."],
]) {
  test(`"${right}" passes, and "${wrong}" fails`, async (t) => {
    const both = await collect(scope.citeAll([right, wrong].map((summary) => ({ text, summary }))));
    t.deepEqual(
      both.map((result) => result.passed),
      [true, false],
    );
  });
}

const LEAVE = "Employees get 25 days of paid leave. Contractors do not get paid leave.";
const STAFF = "Ana Roth is the CEO. She used to run a bank. Li Wen is the CFO. He used to be an auditor.";
const PRICES = [
  { title: "Small room", text: "It costs 60 euros a night." },
  { title: "Large room", text: "It costs 95 euros a night." },
];

for (const [document, right, wrong] of [
  [{ text: LEAVE, question: "Do contractors get paid leave?" }, "No.", "Yes, they get 25 days."],
  [{ text: STAFF, question: "Who is the CFO?" }, "Li Wen", "Ana Roth"],
  [
    { text: STAFF },
    "The CFO is Li Wen. He used to be an auditor.",
    "The CFO is Li Wen. He used to run a bank.",
  ],
  [{ sources: PRICES }, "The small room costs 60 euros.", "The large room costs 60 euros."],
  [
    { sources: ["Sales were 40 tonnes in May.", "Sales were 55 tonnes in June."] },
    "Sales rose from 40 tonnes in May to 55 tonnes in June.",
    "Sales rose from 20 tonnes in May to 55 tonnes in June.",
  ],
  [
    { text: BRIDGE },
    "The text does not say when the bridge will reopen.",
    "The text does not say why the mayor resigned.",
  ],
]) {
  test(`in its context, "${right}" passes, and "${wrong}" fails`, async (t) => {
    const both = await collect(scope.citeAll([right, wrong].map((summary) => ({ ...document, summary }))));
    t.deepEqual(
      both.map(({ passed }) => passed),
      [true, false],
    );
  });
}

test("a paraphrase cites its evidence, and not a sentence that shares a word with it by chance", async (t) => {
  const text = `We hold a SOC 2 Type II report.\n\n${TRIAL}`;
  const { sentences } = await scope.cite({ text, summary: "You can try it for two weeks at no charge." });
  t.is(sentences[0].citations[0].text, "Every plan has a 14-day free trial.");
});

for (const [id, sentence, wrong, instead] of [
  ["num", 0, "£420,000", "£240,000"],
  ["swap", 1, "Peter Lindqvist", "Maria Okafor"],
  ["neg", 1, "lose", "not lose"],
  ["num", 1, "3,400", "12"],
  ["anto", 0, "passed", "failed"],
  ["anto", 1, "rose", "fell"],
]) {
  test(`"${wrong}" is the riskiest span, and the source says "${instead}"`, (t) => {
    const [riskiest] = sentencesOf(id)[sentence].spans;
    t.true(riskiest.text.includes(wrong), riskiest.text);
    t.is(riskiest.instead, instead);
  });
}
