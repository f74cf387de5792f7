// The judge reads a claim as a reader would: beside every source that bears on it, its question and the sentence before it.
import test from "ava";
import { cite, NO, passes, YES } from "../support/stub-judge.js";

const PLANS = ["Single sign-on is only on the Firm plan.", "The Team plan costs $29."];
const LEAVE = "Employees get paid leave. Contractors do not get paid leave.";
/** The fitted weights turn this into a support above 0.5. */
const WEAK_NO = -0.5;

test("sources are read together, each under its number or title", async (t) => {
  const summary = "Single sign-on is on the Team plan, which costs $29.";
  const numbered = await cite([...PLANS, "Invoices arrive by email."], summary);
  t.is(numbered.asked[0].passage, `Source 1: ${PLANS[0]}\n\nSource 2: ${PLANS[1]}`);
  const titled = await cite(
    [
      { title: "Basic plan", pageContent: "It costs 8 euros." },
      { title: "Studio plan", page_content: "It costs 30 euros.", score: 0.3 },
    ],
    "The Studio plan costs 8 euros.",
  );
  t.is(titled.asked[0].passage, "Basic plan: It costs 8 euros.\n\nStudio plan: It costs 30 euros.");
});

test("a pronoun that opens one source cannot take another source's subject", async (t) => {
  const { asked } = await cite(
    ["The Basic plan is small.", "It costs 30 euros."],
    "The Basic plan costs 30 euros.",
  );
  t.is(asked[0].passage, "Source 1: The Basic plan is small.\n\nSource 2: Something else costs 30 euros.");
});

test("a weak no is forgiven for one source, but not for a claim that joins two", async (t) => {
  const summary = "Single sign-on is on the Team plan.";
  t.true(passes(await cite(PLANS.join(" "), summary, () => WEAK_NO)));
  t.false(passes(await cite(PLANS, summary, () => WEAK_NO)));
});

test("the question stands before a short answer, and is never in the passage", async (t) => {
  const question = "Do contractors get paid leave?";
  for (const summary of ["No.", "Yes, they do.", "Employees"]) {
    const { asked } = await cite(LEAVE, summary, () => YES, { question });
    t.deepEqual(asked[0], { passage: LEAVE, statement: `${question} ${summary}` });
  }
});

test("a true sentence fails if it is a wrong answer to the question", async (t) => {
  const answer = (_, statement) => (statement.includes("?") ? NO : YES);
  t.true(passes(await cite(LEAVE, "Employees get paid leave.", answer)));
  t.false(passes(await cite(LEAVE, "Employees get paid leave.", answer, { question: "Who gets no leave?" })));
});

test("a sentence that refers back is read after the one before it", async (t) => {
  const text = "Annual plans can be refunded. Monthly plans are cheap.";
  const summary = "Monthly plans are cheap. They can be refunded.";
  for (const no of [NO, WEAK_NO]) {
    const { sentences } = await cite(text, summary, (_, statement) => (statement === summary ? no : YES));
    t.deepEqual(
      sentences.map(({ verdict }) => verdict),
      ["supported", "unsupported"],
    );
  }
});

test("a loose paraphrase that refers back is forgiven, if the sentence before it changes nothing", async (t) => {
  const text = "The library will close. Its staff will not lose their jobs.";
  const answer = (_, statement) => (statement.includes("keep") ? WEAK_NO : YES);
  t.true(passes(await cite(text, "The library will close. Its staff keep their jobs.", answer)));
});

test("a true sentence in front does not hide an error in the next", async (t) => {
  const { sentences } = await cite(
    "Daniel Weiss is the CFO. He worked as an auditor.",
    "Daniel Weiss is the CFO. He worked as a pilot.",
    (_, statement) => (statement.startsWith("Daniel") ? YES : NO),
  );
  t.is(sentences[1].verdict, "unsupported");
});

test("a false sentence is not blamed on the next one", async (t) => {
  const { sentences } = await cite(
    "Daniel Weiss is the CFO. He worked as an auditor.",
    "Peter Lund is the CFO. He worked as an auditor.",
    (_, statement) => (statement.includes("Lund") ? NO : YES),
  );
  t.deepEqual(
    sentences.map(({ verdict }) => verdict),
    ["unsupported", "supported"],
  );
});

test("a record in JSON is read and cited alone", async (t) => {
  const orders = Array.from({ length: 30 }, (_, i) => ({
    id: `A-${10 + i}`,
    status: i % 2 ? "lost" : "shipped",
  }));
  for (const text of [JSON.stringify({ orders }), orders.map((order) => JSON.stringify(order)).join("\n")]) {
    const { asked, cited } = await cite(text, "Order A-35 was shipped.", () => NO);
    t.is(asked[0].passage, "id:A-35,status:lost.");
    t.deepEqual(cited, ['{"id":"A-35","status":"lost"}']);
  }
});

test("numbers and dates keep their meaning", async (t) => {
  for (const [text, summary, passage, statement = summary] of [
    ["The wall is 2m high.", "The wall is two million metres high.", "The wall is 2m high."],
    ["it weighs 2 . 5 tonnes .", "It weighs 2.5 tonnes.", "it weighs 2.5 tonnes ."],
    ["It ended on 2024-03-19.", "It ended on March 19, 2024.", "It ended on March 19, 2024."],
  ])
    t.deepEqual((await cite(text, summary)).asked[0], { passage, statement });
});

test("each citation mark says which source it names, and whether that one supports the sentence", async (t) => {
  const [park, pool] = ["The car park closes at nine.", "The pool is heated."];
  const answer = (passage) => (passage.includes("pool") ? YES : NO);
  const named = [
    { id: "park.pdf", text: park },
    { id: "pool.pdf", text: pool },
  ];
  const fromZero = [park, pool].map((text, id) => ({ id, text }));
  for (const [sources, summary, expected] of [
    [[park, pool], "The pool is heated [2].", [["1", true]]],
    [
      [park, pool],
      "The pool is heated. [1][7]",
      [
        ["0", false],
        [undefined, false],
      ],
    ],
    [fromZero, "The pool is heated [1].", [["1", true]]],
    [named, "The pool is heated [pool.pdf].", [["pool.pdf", true]]],
    [named, "According to Source 1, the pool is heated.", [["park.pdf", false]]],
  ]) {
    const found = await cite(sources, summary, answer);
    t.deepEqual(
      found.sentences[0].marks.map(({ source, supports }) => [source, supports]),
      expected,
      summary,
    );
    t.true(passes(found), "A wrong mark does not fail the gate.");
  }
});

test("code, an address or a source's name passes only if a source has it", async (t) => {
  const sources = [
    { id: "guide.md", text: "To install it, run `npm i norvik`. See https://a.example/b for more." },
  ];
  const answer = (_, statement) => (statement === "To install it, run npm." ? YES : NO);
  for (const [known, unknown] of [
    ["```sh\nnpm i norvik\n```", "```sh\nnpm i nor\n```"],
    ["See https://a.example/b.", "See https://a.example/c."],
    ["SOURCES: guide.md", "SOURCES: manual.md"],
  ]) {
    t.true(passes(await cite(sources, `To install it, run npm.\n\n${known}`, answer)), known);
    t.false(passes(await cite(sources, `To install it, run npm.\n\n${unknown}`, answer)), unknown);
  }
});
