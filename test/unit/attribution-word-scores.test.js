// From tokens' scores to words', for each kind of score. The expected values are worked by hand.
import test from "ava";
import { wordScores } from "../../dist/index.js";
import { invent } from "../support/invented.js";

/** The source's words have 3, 1, 1 and 2 tokens, and the summary's 2 and 1. `rows` is by decision. */
function recordWith(method, rows, sentenceRows = []) {
  const decisions = rows.map(
    (row, i) =>
      row && {
        attribution: { [method]: row },
        sentenceAttribution: { [method]: sentenceRows[i] ?? [9, 9] },
      },
  );
  const sentences = ["Stone|mas|ons came", "It f|ell"];
  return invent({ id: "a", sentences, summary: "Mas|ons left", decisions, settings: { methods: [method] } });
}

const firstWord = (record) => wordScores(record, record.settings.methods[0]).summaryWords[0].scores;

test("additive scores are summed on both sides, as are the log-probabilities", (t) => {
  const rows = [
    [1, 2, 3, -4, 0, null, null],
    [0.5, 0, 0, 1, null, null, null],
  ];
  const { kind, sourceWords, summaryWords } = wordScores(recordWith("s+occlusion", rows), "s+occlusion");
  t.is(kind, "additive");
  t.deepEqual(sourceWords.at(-1), { start: 19, end: 24, tokens: [5, 7] });
  t.deepEqual(summaryWords, [
    {
      start: 0,
      end: 6,
      tokens: [0, 2],
      logProbability: 2 * Math.log(0.9),
      scoredTokens: 2,
      scores: [6.5, -3, 0, null],
    },
    { start: 6, end: 11, tokens: [2, 3], logProbability: Math.log(0.9), scoredTokens: 0 },
  ]);
});

test("weights are averaged over the summary word's scored tokens, so they still sum to 1", (t) => {
  const rows = [
    [0.25, 0.25, 0, 0.5, null, null, null],
    [null, null, null, null, 0.75, 0.125, 0.125],
  ];
  t.deepEqual(firstWord(recordWith("s+attention", rows)), [0.25, 0.25, 0.375, 0.125]);
  const [word] = wordScores(recordWith("attention", [undefined, rows[0]]), "attention").summaryWords;
  t.like(word, { tokens: [0, 2], scoredTokens: 1, scores: [0.5, 0.5, null, null] });
});

const BY_SENTENCE = [
  [3, -1],
  [0.5, 2],
];
const SPREAD = BY_SENTENCE.map(([first, second]) => [...Array(4).fill(first), ...Array(3).fill(second)]);

for (const method of ["sentence-occlusion", "sentence-shapley", "sentence-surrogate", "undeclared"]) {
  test(`a sentence's score is not multiplied by a word's tokens: ${method}`, (t) => {
    t.deepEqual(firstWord(recordWith(method, SPREAD, BY_SENTENCE)), [3.5, 3.5, 1, 1]);
  });
}

test("what a method of one's own declares comes before what its scores look like", (t) => {
  const record = recordWith("mine", SPREAD, BY_SENTENCE);
  t.deepEqual(firstWord({ ...record, scoreKinds: { mine: "additive" } }), [10.5, 3.5, 1, 2]);
  t.deepEqual(firstWord({ ...record, scoreKinds: { mine: "weights" } }), [5.25, 1.75, 0.5, 1]);
  t.deepEqual(firstWord(recordWith("mine", [SPREAD[0], SPREAD[1].with(0, 1)], BY_SENTENCE)), [11, 3.5, 1, 2]);
});

test("an order is never summed: a word takes its tokens' best rank", (t) => {
  const lead = [0, -1, -2, -3, -4, -5, -6];
  t.deepEqual(firstWord(recordWith("lead", [lead, lead])), [0, -3, -4, -5]);
  const draws = [
    [0.5, 0.6, 0.7, 0.9, 0.1, 0.2, 0.3], // ranks 3, 2, 1, 0, 6, 5, 4
    [0.04, 0.03, 0.02, 0.01, 0.05, 0.06, null], // ranks 2, 3, 4, 5, 1, 0
  ];
  t.deepEqual(firstWord(recordWith("random", draws)), [-1, 0, -1, 0]);
});

test("a word owns its blank token", (t) => {
  const attribution = { occlusion: [1] };
  const decisions = { 1: { attribution }, 2: { attribution } };
  const record = invent({ id: "a", sentences: ["Thierry"], summary: "By |Thierry", decisions });
  t.like(wordScores(record, "occlusion").summaryWords[1], { tokens: [1, 3], scoredTokens: 2, scores: [2] });
});

test("a method that the record lacks is refused, with those that it has", (t) => {
  t.throws(() => wordScores(recordWith("lead", SPREAD), "constructor"), {
    code: "INVALID_OPTION",
    message: '"a" has no scores by constructor. It has lead.',
  });
});
