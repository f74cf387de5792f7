// What the judge is asked, and what follows from its answers. A function stands in for it.
import test from "ava";
import { ROOM } from "../../dist/check/cite/passages.js";
import { cite, NO, passes, YES } from "../support/stub-judge.js";

const FILLER = "Clouds drifted over hills all week.\n\n".repeat(80);

for (const [title, text, summary, read, cited] of [
  [
    "a plain heading",
    "Team plan\n\nIt costs $12.\n\nFirm plan\n\nIt costs $40.",
    "It costs $40.",
    "Firm plan: It costs $40.",
    ["It costs $40.", "Firm plan"],
  ],
  [
    "nested headings",
    "# Plans\n## Team\nPrice: $12\nSeats: 5\n## Firm\nPrice: $40\nSeats: 9",
    "There are 9 seats.",
    "Firm: Price: $40 Seats: 9",
    ["Seats: 9", "# Plans", "## Firm"],
  ],
  [
    "a table's header",
    "| Region | Q1 | Q2 |\n|---|---|---|\n| EMEA | $8.2M | $7.6M |",
    "EMEA made $8.2M.",
    "Region: EMEA, Q1: $8.2M, Q2: $7.6M.",
    ["| EMEA | $8.2M | $7.6M |", "| Region | Q1 | Q2 |"],
  ],
  [
    "a question's answer",
    "Doctor: Do you smoke?\nPatient: No.\nDoctor: Any allergy to penicillin?\nPatient: Yes.",
    "There is an allergy to penicillin.",
    "Doctor: Any allergy to penicillin? Patient: Yes.",
    ["Doctor: Any allergy to penicillin?", "Patient: Yes."],
  ],
]) {
  test(`evidence is read and shown with ${title}, in a short source and a long one`, async (t) => {
    for (const source of [text, `${FILLER}${text}`]) {
      const found = await cite(source, summary);
      t.true(found.asked[0].passage.includes(read), found.asked[0].passage);
      t.deepEqual(found.cited, cited);
    }
  });
}

test("a short source is read whole, and of a long one, each part under its own heading", async (t) => {
  const [team, firm] = ["Team plan\n\n", "Firm plan\n\n"];
  t.is(
    (await cite(`${team}It is new.\n\nNobody came.`, "It is new.")).asked[0].passage,
    "Team plan: It is new. Nobody came.",
  );
  const { asked } = await cite(
    `${team}${FILLER}${firm}${FILLER}The price is $40.`,
    "The Team plan has a price of $40.",
  );
  t.regex(asked[0].passage, /^Team plan: .* \.\.\. Firm plan: .*The price is \$40\.$/);
  t.true(asked[0].passage.length < 1.1 * ROOM.part);
});

test("a paraphrase that shares no word is looked for, and cites what the judge finds", async (t) => {
  const trial = "Every plan has a free trial.";
  const found = await cite(
    ["Data is encrypted. Logs are kept.", `Hosting is in Ohio. ${trial}`],
    "Testing costs nothing.",
    (passage) => (passage.includes(trial) ? YES : NO),
  );
  t.deepEqual([found.cited, passes(found, 0.5)], [[trial], true]);
});

test("with no evidence, a claim is unsupported whatever the judge says", async (t) => {
  for (const summary of ["Yes.", "No.", "It is.", "Correct!"])
    t.like((await cite("Keys expire after 90 days.", summary)).sentences, [
      { verdict: "unsupported", citations: [] },
    ]);
});

test("a number is put to the judge as the source spells it, and is not marked", async (t) => {
  for (const [spelt, digits] of [
    ["nineteen ninety eight", "1998"],
    ["forty-three", "43"],
    ["14 days", "two weeks"],
    ["18 months", "eighteen months"],
    ["two hundred and fifty", "250"],
    ["two thousand five hundred", "2,500"],
  ]) {
    const { asked, sentences } = await cite(`The count was ${spelt}.`, `The count was ${digits}.`);
    t.is(asked[0].statement, `The count was ${spelt}.`);
    t.false(sentences[0].spans.some(({ risk }) => risk >= 0.1));
  }
});

test("the source's words are given only if they satisfy the judge", async (t) => {
  const text = "The council voted to close the library. It would save £240,000 a year.";
  const summary = "The council voted to close the library, saving £420,000 a year.";
  const mended = await cite(text, summary, (_, statement) => (statement.includes("£240,000") ? YES : NO));
  t.like(mended.sentences[0].spans[0], { text: "£420,000", instead: "£240,000" });
  t.true(mended.cited.includes("It would save £240,000 a year."));
  t.false("instead" in (await cite(text, summary, () => NO)).sentences[0].spans[0]);
});

test("a remark that the source lacks something passes only if it does", async (t) => {
  const answer = (_, statement) => (statement.includes("cost") ? YES : NO);
  const [hours, cost] = await Promise.all(
    ["the hours", "the cost"].map((topic) =>
      cite("The plant cost £14m.", `The text does not mention ${topic}.`, answer),
    ),
  );
  t.deepEqual(
    [hours, cost].map((found) => [found.sentences[0].verdict, passes(found, 0.5), found.cited]),
    [
      ["about-source", true, []],
      ["about-source", false, ["The plant cost £14m."]],
    ],
  );
});

test("what the judge cannot read is listed, and never passes", async (t) => {
  const english = "The repairs cost two million pounds.";
  for (const [text, summary] of [
    ["维修费用为二百万英镑。", "维修费用为九百万英镑。"],
    ["维修费用为二百万英镑。", english],
    [english, "The repairs cost 九百万 pounds."],
    [english, "Ремонт стоит девять миллионов."],
    [english, "Die Reparatur kostet neun Millionen Pfund."],
    [english, "Las reparaciones costarán nueve millones de libras."],
    [english, "Les réparations coûtent neuf millions."],
    [english, `${english}\n\`\`\`js\ncost = 9\n\`\`\``],
  ]) {
    const found = await cite(text, summary);
    t.deepEqual(
      [found.unchecked.map(({ kind }) => kind), passes(found, 0)],
      [["unreadable"], false],
      summary,
    );
  }
  for (const text of [
    "Xi (习近平) met José da Silva at the café.",
    "TNF-α fell with adalimumab.",
    "Van der Berg won.",
  ])
    t.true(passes(await cite(text, text), 0.5), text);
});

test("what asserts nothing passes beside a claim, but not alone", async (t) => {
  t.true(passes(await cite("It rained.", "Here is a summary:\nIt rained."), 0.5));
  for (const summary of ["Here is a summary:", "<think>It rained.", "---"])
    t.false(passes(await cite("It rained.", summary), 0));
});

test.serial("a long source leaves the event loop its turns, and an abort ends the work", async (t) => {
  const text = "The bridge closed on Monday. ".repeat(30_000);
  const control = new AbortController();
  let turns = 0;
  const timer = setInterval(() => ++turns === 3 && control.abort(new Error("stop")), 1);
  t.teardown(() => clearInterval(timer));
  const answer = () => t.fail("The judge was asked after the abort.");
  await t.throwsAsync(cite(text, "The bridge closed. ".repeat(100), answer, { signal: control.signal }), {
    message: "stop",
  });
  t.true(turns < 6);
});

test("beside a word that the source lacks, its own words are not to be checked", async (t) => {
  for (const [text, summary, wrong] of [
    ["A lighthouse in Scotland has reopened to visitors.", "A Welsh lighthouse has reopened.", "Welsh"],
    ["The ferry from Oban was cancelled by storms.", "The Danish ferry was cancelled.", "Danish"],
    ["Some 40 teachers in Leeds went on strike.", "Some 90 teachers went on strike.", "90"],
  ]) {
    const { sentences } = await cite(text, summary, () => NO);
    t.deepEqual(
      sentences[0].spans.map((span) => span.text),
      [wrong],
    );
  }
});
