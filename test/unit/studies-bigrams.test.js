import test from "ava";
import { loadTokenizer } from "../../dist/checkpoints/checkpoint.js";
import { countBigrams } from "../../dist/studies/corpus/bigrams.js";
import { sumscope } from "../support/cli.js";
import { madeRecord, writeLines } from "../support/made-records.js";
import { scratch } from "../support/scratch.js";
import { TINY } from "../support/tiny.js";

const tokenizer = await loadTokenizer(TINY.model);

/** Each word must be one token, so that tokens can be counted by eye. A star marks an FT decision. */
async function recordOf(summary) {
  const words = summary.split(/(?= )/);
  const ids = await tokenizer.encode(summary.replaceAll("*", ""));
  if (ids.length !== words.length) throw new Error(`"${summary}" is not one token a word.`);
  const tokens = words.map((word, i) => ({
    id: ids[i],
    text: word.replace("*", ""),
    mode: word.endsWith("*") ? "FT" : "LM",
  }));
  return madeRecord(summary, tokens, { model: { name: TINY.model, revision: "1" } });
}

const RECORDS = await Promise.all(["a* of the* in a*", "I of the*"].map(recordOf));
const CORPORA = [
  { name: "near", texts: ["a of the of a", "a  of\u00a0the\r", "I the of"] },
  { name: "far", texts: ["I in a in the"] },
];

test("frequencies and their mean over decisions agree with a count by hand", async (t) => {
  const { decisions, corpora, bigrams } = await countBigrams(RECORDS, CORPORA);
  t.is(decisions, 4);
  t.deepEqual(
    bigrams.map(({ previous, token, decisions, counts }) => [
      `${previous?.text ?? "^"}${token.text}`,
      decisions,
      ...counts.map(({ count, of }) => `${count}/${of}`),
    ]),
    [
      [" of the", 2, "2/4", "0/0"],
      ["^a", 1, "2/3", "0/1"],
      [" in a", 1, "0/0", "1/2"],
    ],
  );
  t.deepEqual(corpora, [
    { name: "near", summaries: 3, mean: (2 * (2 / 4) + 2 / 3) / 4 },
    { name: "far", summaries: 1, mean: 1 / 2 / 4 },
  ]);
});

test("records with no FT decision have no mean", async (t) => {
  t.like(await countBigrams([await recordOf("a of")], CORPORA), { decisions: 0, corpora: [{ mean: null }] });
});

test("another tokenizer than the records' is refused", async (t) => {
  const record = structuredClone(RECORDS[1]);
  record.decisions[2].id++;
  await t.throwsAsync(countBigrams([record], CORPORA), { code: "INVALID_MODEL", message: /--tokenizer/ });
});

test("the command prints Table 4, and takes a data set's summaries, not its articles", async (t) => {
  const folder = scratch(t);
  const moved = RECORDS.map((record) => ({
    ...record,
    settings: { ...record.settings, model: { name: "./gone", revision: "1" } },
  }));
  const rows = CORPORA[0].texts.map((summary) => ({ document: "a of a", summary }));
  const args = [
    "bigrams",
    writeLines(folder, "r.jsonl", moved),
    "--corpus",
    `XS=${writeLines(folder, "xs.jsonl", rows)}`,
  ];
  const [found, lost] = await Promise.all([sumscope([...args, "--tokenizer", TINY.model]), sumscope(args)]);
  t.regex(found.stdout, /XS\n.*\n {2}of \[the\] +2 +0\.500\n[^]*all FT decisions +4 +0\.417\n/);
  t.regex(found.stdout, /in \[a\] +1 +n\/a\n[^]*never occurs/); // 0 of 0
  t.is(lost.status, 1);
  t.regex(lost.stderr, /gone[^]*--tokenizer/);
});
