import test from "ava";
import fc from "fast-check";
import { review } from "../../dist/index.js";
import { renderReview } from "../../dist/render/terminal/review.js";
import { renderExplanation } from "../../dist/render/terminal/explanation.js";
import { verdictOf, worthChecking } from "../../dist/check/finding.js";
import { Shortlist } from "../../dist/check/review/shortlist.js";
import { sumscope } from "../support/cli.js";
import { invent } from "../support/invented.js";
import { writeLines } from "../support/made-records.js";
import { scratch } from "../support/scratch.js";

const ferry = invent({
  id: "ferry",
  sentences: ["The ferry stopped on Monday|.", "Ms Okafor said 3 of its 1,200 seats were closing in Kenya|."],
  unread: " It sails from Mombasa. Nobody was hurt.",
  summary: "Jane Okafor|'s three Kenyan ferries left Mombasa with 1200 seats on Fri|day|.",
  decisions: { 0: { full: 0.01 }, 11: { full: 0.2 }, 12: { full: 0.001 } },
});
const byText = (record) => Object.fromEntries(review(record).map((span) => [span.text, span]));

test("spans are names, numbers, dates and content words, looked up in whatever form", (t) => {
  const found = review(ferry).sort((a, b) => a.start - b.start);
  t.deepEqual(
    found.map(({ text, kind, presence }) => `${text} ${kind} ${presence}`),
    [
      "Jane name absent",
      "Okafor's name exact",
      "three number exact",
      "Kenyan name variant",
      "ferries word variant",
      "left word absent",
      "Mombasa name unread",
      "1200 number exact",
      "seats word exact",
      "Friday date absent",
    ],
  );
});

test("each span has its reason, its sentence and the model's other choice", (t) => {
  const { Jane, Kenyan, Mombasa, Friday, seats } = byText(ferry);
  t.like(Jane, {
    id: "ferry",
    start: 0,
    end: 4,
    summary: "supplied",
    reason: "It is not in the source, and the model finds it unlikely here.",
    instead: { decision: 0, text: "instead", probability: 0.6, preferred: true },
  });
  t.is(Kenyan.reason, "The source has only “Kenya”.");
  t.is(Mombasa.reason, "It occurs only in the part of the source that the model did not read.");
  t.deepEqual(Mombasa.evidence, {
    sentence: 2,
    start: 88,
    end: 110,
    text: "It sails from Mombasa.",
    unread: true,
  });
  t.is(seats.evidence.sentence, 1); // P_sent favours the first, which lacks the word
  t.is(Friday.instead.decision, 12);
  t.is(byText({ ...ferry, summary: { ...ferry.summary, generated: true } }).Jane.summary, "generated");
});

test("a figure is the same however it is written", (t) => {
  const presence = (source, summary) =>
    review(invent({ id: "a", sentences: [`It was ${source}`], summary: `It was ${summary}` }))
      .map((span) => span.presence)
      .join();
  t.is(presence("£1.2m", "£1.2 million"), "exact");
  t.is(presence("7million", "seven million"), "exact");
  t.is(presence("£5m", "£5bn"), "absent");
  t.is(presence("the 6th of April", "April 6"), "exact");
  t.is(presence("his 6th", "his 6"), "absent");
  t.regex(presence("10km", "10 km"), /^exact(,exact)?$/);
});

test("the other choice continues a word only where both tokens do", (t) => {
  const instead = (summary, text) => {
    const top = { full: [{ id: 2, text, probability: 0.9 }], empty: [], lm: [] };
    const spans = review(
      invent({ id: "a", sentences: ["It rained"], summary, decisions: { 2: { full: 0.01, top } } }),
    );
    return spans.find(({ instead }) => instead.decision === 2).instead.text;
  };
  t.is(instead("In Der|by", "went"), "Derwent");
  t.is(instead("It rained. Derby", "</s>"), "</s>");
  t.is(instead("In wet Derby", "ter"), "ter");
});

test("a word is riskier for being absent, and for being unlikely", (t) => {
  const risk = (name, full) =>
    byText(
      invent({
        id: "a",
        sentences: ["It is in Leeds|."],
        summary: `It is in ${name}`,
        decisions: { 3: { full } },
      }),
    )[name].risk;
  t.true(risk("Derby", 0.9) > risk("Leeds", 0.9));
  t.true(risk("Derby", 0.001) > risk("Derby", 0.9));
  t.true(risk("Derby", 0.001) > 0.5 && risk("Leeds", 0.9) < 0.05);
});

test("a summary copied from its source has no absent word, and spans are ranked and do not overlap", (t) => {
  const word = fc.constantFrom(
    "Ann",
    "Lee's",
    "U.S.",
    "2-0",
    "£5m",
    "May",
    "北京",
    "Seán",
    "won",
    "the",
    "<s>",
    "a-b",
    "3rd",
    "—",
  );
  const property = fc.property(fc.array(word, { minLength: 1, maxLength: 12 }), (words) => {
    const text = words.join(" ");
    const spans = review(invent({ id: "a", sentences: [text], summary: text }));
    t.true(
      spans.every(
        (span, i) => span.presence === "exact" && span.risk > 0 && span.risk <= (spans[i - 1]?.risk ?? 1),
      ),
    );
    spans.sort((a, b) => a.start - b.start);
    t.true(
      spans.every(
        (span, i) => span.text === text.slice(span.start, span.end) && span.start >= (spans[i - 1]?.end ?? 0),
      ),
    );
  });
  fc.assert(property, { seed: 1 });
});

test("a shortlist keeps the riskiest of all its records", (t) => {
  const shortlist = new Shortlist(2);
  for (const risks of [[0.1, 0.8], [0.3, 0.2, 0.4], [0.9], [0.5]])
    shortlist.add(
      ferry,
      risks.map((risk) => ({ risk })),
    );
  t.deepEqual(
    shortlist.result().map(({ span }) => span.risk),
    [0.9, 0.8],
  );
});

test("escape codes in a record do not reach the terminal", (t) => {
  const record = invent({ id: "\x1b[1m", sentences: ["It \x1b[2J fell|."], summary: "\x1b[31m Derby fell" });
  const findings = review(record).map((span) => ({ span, summary: record.summary.text }));
  t.false(renderReview(findings, { spans: 1, summaries: 1 }, { colour: false, width: 80 }).includes("\x1b"));
});

test("the command prints every span or the riskiest, and fails above a threshold", async (t) => {
  const path = writeLines(scratch(t), "records.jsonl", [ferry]);
  const json = await sumscope(["review", "-", "--json"], { input: JSON.stringify(ferry) });
  t.deepEqual(
    json.stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
    review(ferry),
  );

  const shown = await sumscope(["review", path, "--top", "2", "--fail-above", "0.5"]);
  t.is(shown.status, 3);
  t.regex(shown.stdout, /Jane {2}\(name, in the supplied summary of ferry\)\n +summary +\[Jane\] Okafor/);
  t.regex(shown.stdout, /The 2 riskiest of 10 spans in 1 summary/);
  t.is((await sumscope(["review", path, "--fail-above", "1"])).status, 0);
  const torn = await sumscope(["review", "-", "--fail-above", "1"], {
    input: `${JSON.stringify(ferry)}\n{"format`,
  });
  t.is(torn.status, 1);
  t.is((await sumscope(["review", path, "--fail-above", "50"])).status, 2);
});

test("the evidence is the sentence that matches the rest of the clause", (t) => {
  const sentences = [
    "The council shut the library|.",
    "That will save £240,000 a year|.",
    "A petition had 3,400 names|.",
    "Its 12 staff keep their jobs|.",
  ];
  const found = byText(
    invent({
      id: "a",
      sentences,
      summary: "The council shut the library, saving £420,000 a year. Its 3,400 staff keep their jobs|.",
    }),
  );
  t.deepEqual([found["420,000"].evidence.sentence, found["3,400"].evidence.sentence], [1, 3]);
});

test("markup is not prose, and a span has its place in the summary as it was given", (t) => {
  const given = "## Key Points\n\n1. **Summary:** It saves £240k\n2. Tesco buys it";
  const record = invent({ id: "a", sentences: ["It saves £240,000|."], summary: given.replace(/\s+/g, " ") });
  const spans = review({ ...record, summary: { ...record.summary, given } }).sort(
    (a, b) => a.start - b.start,
  );
  t.deepEqual(
    spans.map(({ text, presence }) => `${text} ${presence}`),
    ["saves exact", "240k exact", "Tesco absent", "buys absent"],
  );
  for (const span of spans) t.is(given.slice(span.given.start, span.given.end), span.text);
});

test("the evidence for what the source says is where it says so, however low the risk", (t) => {
  const sentences = ["The council voted to close the library.", "It would save £240,000|."];
  const record = invent({
    id: "a",
    sentences,
    summary: "The council voted to close the library, saving £420,000|.",
  });
  const quote = (whole, text) => ({
    start: whole.indexOf(text),
    end: whole.indexOf(text) + text.length,
    text,
  });
  const span = { ...quote(record.summary.text, "420,000"), risk: 0.05, reason: "", instead: "£240,000" };
  const citations = [{ ...quote(record.source.text, sentences[0]), score: 1 }];
  const cited = {
    ...quote(record.summary.text, record.summary.text),
    support: 0.87,
    citations,
    spans: [span],
  };
  const found = review({ ...record, summary: { ...record.summary, sentences: [cited] } }).filter(
    worthChecking,
  );
  t.like(found, [{ sourceSays: "£240,000", evidence: { sentence: 1 } }]);
  t.is(verdictOf(cited), "doubtful");
});

test("explain marks words only for a summarizer on which that was shown to work", (t) => {
  const record = invent({
    id: "a",
    sentences: ["The council met|."],
    summary: "The council met 900 people in Peru|.",
  });
  const shown = (settings) =>
    renderExplanation(
      { ...record, settings: { ...record.settings, ...settings } },
      { colour: false, width: 500 },
    );
  t.regex(shown({}), /Words to check[^]*“900”/);
  for (const settings of [{ chat: true }, { prompt: "summarize: {text}" }])
    t.notRegex(shown(settings), /Words to check|“900” It/);
});

test("an empty list says what the check cannot see", (t) => {
  t.regex(
    renderReview([], { spans: 3, summaries: 1 }, { colour: false, width: 500 }),
    /^None stands out.*cannot see a negation/,
  );
});
