// What the releases promised, as far as it needs no real weights. test/real/released.test.js has the rest.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import * as library from "../../dist/index.js";
import { near } from "../support/agreement.js";
import { sumscope } from "../support/cli.js";
import { followPage } from "../support/manual.js";
import { valuesIn } from "../support/runs.js";
import { collect } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { fixture, JUDGE } from "../support/tiny.js";
import {
  parseJsonLines,
  readFigureText,
  readReportRuns,
  readTable,
  withoutSpaces,
} from "../support/written.js";

const read = (name) => readFileSync(fixture(`released/${name}`), "utf8").trim();

for (const page of read("manual.md").split(/^## /m).slice(1))
  test(`the released manual's ${page.split("\n")[0]}`, (t) => followPage(t, page));

test("every flag is there", async (t) => {
  const flags = read("flags.txt")
    .split("\n")
    .map((line) => line.split(/ (?=--)/));
  for (const command of new Set(flags.map(([command]) => command))) {
    const { stdout } = await sumscope([...command.split(" "), "--help"]);
    const listed = stdout.match(/(?<=^ +(-\w, )?)--[\w-]+/gm);
    // The help leaves out the flags that a command accepts and ignores.
    const unlisted = flags.filter(([own, flag]) => own === command && !listed.includes(flag));
    for (const [, flag] of unlisted) {
      const { stderr } = await sumscope([...command.split(" "), flag]);
      t.regex(stderr, new RegExp(`option '${flag} <.+>' argument missing`));
    }
    t.true(unlisted.length === 0 || ["cite", "what-if"].includes(command), command);
  }
});

test("the help of cite lists no flag of a summarizer", async (t) => {
  const { stdout } = await sumscope(["cite", "--help"]);
  t.regex(stdout, /--judge/);
  t.notRegex(stdout, /--model|--lm|--beams|--prompt|--prefix|explain/);
});

/** Runs a command that must succeed, and returns its standard output. */
async function outputOf(t, args, options) {
  const { status, stdout, stderr } = await sumscope(args, options);
  t.is(status, 0, stderr);
  return stdout;
}

// `bigrams` needs the tokenizer that a run names, so test/real/released.test.js covers that reader.
for (const name of ["format-1", "format-1-cited", "format-1-words"]) {
  const run = fixture(`released/${name}/run`);
  const records = valuesIn(run, "records");
  const decisions = records.flatMap((record) => record.decisions);
  const ids = records.map(({ id }) => id);

  test(`${name} opens whole, with the statistics that it had`, async (t) => {
    t.deepEqual(await collect((await library.openRecords(run)).records()), records);
    const stats = JSON.parse(await outputOf(t, ["stats", run, "--json"]));
    near(t, stats, JSON.parse(read(`${name}/stats.json`)), 1e-9);
  });

  test(`${name} gives a report and figures`, async (t) => {
    const folder = scratch(t);
    const [page, figure] = [join(folder, "page.html"), join(folder, "figure.svg")];
    await outputOf(t, ["report", run, "--out", page]);
    const [{ outlines }] = readReportRuns(page);
    t.deepEqual(
      outlines.map(({ id, summary }) => [id, summary]),
      records.map(({ id, summary }) => [id, summary.text]),
    );

    const { id, source, summary, decisions } = records.at(-1);
    const scored = decisions.findIndex(({ attribution }) => attribution);
    const sentences = source.sentences.map(({ start, end }) => source.text.slice(start, end));
    for (const [flags, texts] of [
      [[], [summary.text]],
      [["--decision", String(scored)], sentences],
    ]) {
      await outputOf(t, ["figure", run, "--document", id, ...flags, "--out", figure]);
      for (const text of texts) t.true(readFigureText(figure).includes(withoutSpaces(text)), text);
    }
  });

  test(`${name} exports every table, with the spans that review lists`, async (t) => {
    async function exported(table) {
      const out = join(scratch(t), "table.parquet");
      await outputOf(t, ["export", run, "--table", table, "--out", out]);
      return readTable(out);
    }
    t.deepEqual(
      (await exported("decisions")).map(({ token, mode }) => [token, mode]),
      decisions.map(({ text, mode }) => [text, mode]),
    );
    t.deepEqual(
      (await exported("sentences")).map((row) => row.p_sent),
      decisions.flatMap(({ sentences }) => sentences),
    );
    const scores = decisions.flatMap(({ attribution = {} }) => Object.values(attribution).flat());
    t.deepEqual(
      (await exported("scores")).map(({ score }) => score).sort(),
      scores.filter((score) => score !== null).sort(),
    );
    t.deepEqual(
      new Set((await exported("words")).map(({ id, method }) => `${id} ${method}`)),
      new Set(records.flatMap(({ id, settings }) => settings.methods.map((method) => `${id} ${method}`))),
    );

    const spans = parseJsonLines(await outputOf(t, ["review", run, "--json"]));
    t.not(spans.length, 0);
    for (const { id, start, end, text } of spans)
      t.is(records[ids.indexOf(id)].summary.text.slice(start, end), text);
    t.deepEqual(
      (await exported("spans")).map(({ id, risk }) => [id, risk]),
      spans.map(({ id, risk }) => [id, risk]),
    );
  });

  test(`${name} is read by compare, overlap and trace`, async (t) => {
    t.like(JSON.parse(await outputOf(t, ["compare", run, run, "--json"])), {
      documents: { shared: ids.length, sameSummary: ids.length },
      shares: { CTX: { difference: { mean: 0, interval: [0, 0] } } },
    });

    // The corpus is the run's own summaries, so every phrase of theirs is in it.
    const input = records.map(({ summary }) => `${JSON.stringify({ text: summary.text })}\n`).join("");
    const search = async (command) =>
      JSON.parse(await outputOf(t, [command, run, "--corpus", "-", "--json"], { input }));
    const overlap = await search("overlap");
    t.like(overlap, {
      summaries: ids.length,
      corpora: [{ found: { count: ids.length - overlap.tooShort } }],
    });
    const trace = await search("trace");
    t.is(trace.decisions, decisions.filter(({ mode }) => mode === "PT" || mode === "FT").length);
    t.is(
      trace.corpora[0].traces.filter(({ longest }) => longest >= 2).length,
      trace.decisions - trace.untraceable,
    );
  });

  test(`${name} serves as the data of cite`, async (t) => {
    const checked = parseJsonLines(
      await outputOf(t, ["cite", run, "--judge", JUDGE, "--threads", "1", "--json"]),
    );
    t.deepEqual(
      checked.map(({ id, summary }) => [id, summary]),
      records.map(({ id, summary }) => [id, summary.text]),
    );
    for (const { sentences } of checked) t.regex(sentences[0].verdict, /^(supported|doubtful|unsupported)$/);
  });
}
