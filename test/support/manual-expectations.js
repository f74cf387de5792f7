// This table says what each example of the manual, present or released, must print and write. The examples run on
// tiny models, so expect only the documented shape and the facts that follow from the input.
import { readFileSync } from "node:fs";
import {
  decisionsIn,
  drawsFirstSummary,
  explains,
  keepsSummaries,
  MODES,
  prints,
  printsComparison,
  printsJson,
  printsPieces,
  printsPlan,
  printsStats,
  writesFigure,
  writesLatex,
  writesReport,
  writesRun,
  writesTable,
} from "./manual-checks.js";
import { valuesIn } from "./runs.js";
import { parseJsonLines, readReportRuns, readTable } from "./written.js";

const ARTICLES = parseJsonLines(readFileSync("examples/articles.jsonl", "utf8")).map(({ id }) => id);
const first = (count) => ARTICLES.slice(0, count);
const OPENING = "A lighthouse on the west coast of Scotland";
const MODE = `(?:${MODES.join("|")})`;
const NUMBER = String.raw`-?\d[\d.]*(?:e-\d+)?`;
const DECISION_COLUMNS = ["id", "decision", "token", "mode", "model", "in_source"];
const WHAT_IF_COLUMNS = /^ +word +before +after +nats +follows$/m;

const countModes = (folder, ...modes) =>
  decisionsIn(folder).filter(({ mode }) => modes.includes(mode)).length;

const writesShard =
  (file, index) =>
  (t, { path }) =>
    t.deepEqual(
      parseJsonLines(readFileSync(path(file), "utf8"))
        .map(({ id }) => id)
        .sort(),
      ARTICLES.filter((_, row) => row % 2 === index).sort(),
    );

/** The key is a command without its comment, or a program's last call of `console.log`. The value lists its checks. */
export const EXPECTATIONS = {
  // These examples explain a summary.
  "sumscope explain examples/article.txt --out article.html": [
    explains(["article"]),
    writesReport("article.html", ["article"]),
    (t, { path }) =>
      t.deepEqual(readReportRuns(path("article.html"))[0].settings.methods, ["direct-gradients"]),
  ],
  "sumscope explain examples/article.txt --method guided-occlusion --sample 3 --out article.html": [
    explains(["article"]),
    prints("Evidence by guided-occlusion"),
    writesReport("article.html", ["article"]),
  ],
  "sumscope explain examples/article.txt --model HuggingFaceTB/SmolLM2-135M-Instruct --lm HuggingFaceTB/SmolLM2-135M":
    [explains(["article"]), prints("Without a judge")],
  'sumscope explain examples/article.txt --model HuggingFaceTB/SmolLM2-135M-Instruct --prompt "In one sentence: {text}"':
    [explains(["article"]), prints("Without a judge")],
  "sumscope explain examples/article.txt --model google/flan-t5-base": [
    explains(["article"]),
    prints("Without a judge"),
  ],
  'sumscope explain examples/article.txt --summary "A Scottish lighthouse has reopened." --method occlusion --target Scottish':
    [
      explains(["article"], "supplied"),
      prints("A Scottish lighthouse has reopened.", /^Evidence by occlusion.*\n +“Scottish” +«/m),
    ],
  "sumscope explain examples/articles.jsonl --limit 2 --method lead,attention --sample 2 --evaluate": [
    explains(first(2)),
    prints("Evidence by lead", "Evidence by attention", /^DispTok/m, /^RmTok/m, /^DispSent/m, /^RmSent/m),
  ],
  "console.log(mode, text)": [
    printsPieces(new RegExp(`^${MODE} (.*)$`), "A ferry will replace the Tay bridge."),
  ],
  'console.log(record.id, record.decisions.map(({ text, mode }) => `${text}/${mode}`).join(""))': [
    prints(new RegExp(`^ferry .+/${MODE}\ncafe .+/${MODE}\n$`)),
    (t, { stdout }) =>
      t.regex(stdout.replace(new RegExp(`/${MODE}`, "g"), ""), /^cafe A cafe is for sale\.$/m),
  ],
  'console.log(record.summary.text.slice(start, end), "←", record.source.text.slice(best.start, best.end))': [
    printsPieces(/^(.+) ← +(?:Stonemasons|replaced|300|blocks|\.)$/, "Stonemasons mended it."),
  ],
  "console.log(source.text.slice(start, end), scores[i]))": [
    printsPieces(new RegExp(`^( ?\\S+) ${NUMBER}$`), "The River Tay bridge closed on Monday."),
  ],
  "console.log(record.decisions[1].evaluation)": ["occlusion", "deletion", "'s\\+deletion'"].map((method) => {
    const curves = ["dispTok", "rmTok", "dispSent", "rmSent"].map(
      (name) => `\\s+${name}: \\[[\\s\\d.,e-]+\\]`,
    );
    return prints(new RegExp(`^  ${method}: \\{${curves.join(",")}`, "m"));
  }),

  // These examples change the source, or start the service.
  'sumscope what-if examples/article.txt --summary "The tower was built in 1849." --replace 1849=1902': [
    prints(/^article +\(\d of 7 words moved\)\n +The tower was built in 1849\.$/m, WHAT_IF_COLUMNS),
  ],
  "sumscope what-if examples/article.txt --without 2 --regenerate": [
    prints(/^article +\(\d+ of \d+ words moved\)$/m, WHAT_IF_COLUMNS, /^Written again.*\n +\S/m),
  ],
  "console.log(text, Math.exp(before), Math.exp(after))": [
    (t, { stdout }) => {
      const rows = stdout.match(/.+/g).map((line) => line.trim().split(" "));
      t.deepEqual(rows.map(([word]) => word).sort(), [".", "It", "Monday", "closed", "on"]);
      t.true(rows.every(([, before, after]) => before > 0 && before <= 1 && after > 0 && after <= 1));
      const moves = rows.map(([, before, after]) => Math.abs(Math.log(after / before)));
      t.deepEqual(
        moves,
        moves.toSorted((a, b) => b - a),
      );
      t.true(moves[0] > 0);
    },
  ],
  "console.log(await (await fetch(`${service.url}/health`)).json())": [
    prints(/status: 'ok'/, /version: '\d+\.\d+\.\d+/, /requests: 0/),
  ],

  // These examples check a summary.
  'sumscope cite examples/article.txt --summary "A Welsh lighthouse has reopened."': [
    prints(
      /^article +\(1 sentence/,
      "A «Welsh» lighthouse has reopened.",
      /^ +verdict .*chance.* \d+%/m,
      new RegExp(`^ +source +${OPENING}`, "m"),
      /^ +check +“Welsh”/m,
    ),
  ],
  "sumscope explain examples/articles.jsonl --limit 2 --cite --json": [
    printsJson(...first(2).map((id) => ({ format: 1, id, summary: { generated: true } }))),
    prints(/^(.*"verdict":.*"citations":.*\n){2}$/),
  ],
  "sumscope run examples/articles.jsonl --limit 2 --cite --out runs/cited": [
    writesRun("runs/cited", first(2), { settings: { judge: { name: "google/flan-t5-large" } } }),
    (t, { path }) =>
      t.regex(readFileSync(path("runs/cited/records.jsonl"), "utf8"), /^(.*"verdict":.*\n){2}$/),
  ],
  "console.log(support, text, spans)": [
    prints(
      /^0\.\d+ The bridge closed on Friday\. \[/,
      /start: 21,\s+end: 27,\s+text: 'Friday',\s+risk: 0\.\d+/,
    ),
  ],
  "console.log(unchecked)": [
    prints(
      /^(supported|doubtful|unsupported) The bridge closed on Friday\. \[/m,
      /^(supported|doubtful|unsupported) The ferry is free\. \[/m,
      /source: 'news',\s+start: 0,\s+end: 32,\s+text: 'The Tay bridge closed on Monday\.'/,
      /text: 'Here is a summary:',\s+kind: 'no-claim'/,
    ),
  ],
  'sumscope run examples/article.txt --summary "A Welsh lighthouse has reopened after 40 years." --out runs/audit':
    [
      writesRun("runs/audit", ["article"], {
        summary: { text: "A Welsh lighthouse has reopened after 40 years.", generated: false },
      }),
    ],
  "sumscope review runs/audit --top 3": [
    prints(
      /^0\.\d\d +Welsh +\(name,/m,
      /^0\.\d\d +40 years +\(/m,
      "A [Welsh] lighthouse",
      "not in the source",
    ),
    (t, { stdout }) => t.true(stdout.match(/^0\.\d\d /gm).length <= 3),
  ],
  "sumscope explain examples/article.txt --json | sumscope review - --json": [
    (t, { stdout }) => {
      const spans = parseJsonLines(stdout);
      t.not(spans.length, 0);
      for (const [i, span] of spans.entries()) {
        t.like(span, { id: "article", summary: "generated", end: span.start + span.text.length });
        t.regex(`${span.kind} ${span.presence}`, /^(name|number|date|word) (exact|variant|absent)$/);
        t.true(span.risk >= 0 && span.risk <= (spans[i - 1]?.risk ?? 1));
      }
    },
  ],

  // These examples plan a run.
  "sumscope explain examples/articles.jsonl --method s+occlusion --fusion --dry-run": [
    printsPlan("s+occlusion", "fusion"),
  ],
  "sumscope run examples/articles.jsonl --method direct-gradients --dry-run": [
    printsPlan("direct-gradients"),
  ],
  "sumscope run examples/articles.jsonl --method direct-gradients --dtype fp16 --shard 0/16 --dry-run --tflops 200 --json":
    [
      printsJson({ documents: 1, sampled: 1, rate: 200_000 }),
      prints(
        ...["passes", "gflop", "direct-gradients", "seconds", "weightBytes", "workingBytes", "diskBytes"].map(
          (name) => new RegExp(`"${name}":\\d`),
        ),
      ),
    ],

  // These examples make a run.
  "sumscope run examples/articles.jsonl --out runs/first": [
    writesRun("runs/first", ARTICLES, { summary: { generated: true } }),
  ],
  "sumscope run examples/articles.jsonl --limit 4 --method lead,input-gradient --sample 2 --evaluate --out runs/bart":
    [
      writesRun("runs/bart", first(4), {
        settings: { methods: ["lead", "input-gradient"], sample: 2, evaluate: true },
      }),
    ],
  "sumscope run runs/bart --model google/flan-t5-base --same-decisions --out runs/t5": [
    writesRun("runs/t5", first(4), {
      settings: {
        model: { name: "google/flan-t5-base" },
        methods: ["lead", "input-gradient"],
        sameDecisions: true,
      },
    }),
    keepsSummaries("runs/bart", "runs/t5"),
  ],
  "sumscope run runs/bart --model google/flan-t5-base --lm google-t5/t5-base --same-decisions --out runs/t5":
    [
      writesRun("runs/t5", first(4), {
        settings: { lm: { name: "google-t5/t5-base" }, sameDecisions: true },
      }),
      keepsSummaries("runs/bart", "runs/t5"),
    ],
  "sumscope run examples/articles.jsonl --limit 3 --out runs/cnndm --fusion": [
    writesRun("runs/cnndm", first(3), { settings: { fusion: true } }),
  ],
  "sumscope run runs/cnndm --out runs/cnndm-scored --method occlusion --evaluate --sample 1": [
    writesRun("runs/cnndm-scored", first(3), { settings: { methods: ["occlusion"], evaluate: true } }),
    keepsSummaries("runs/cnndm", "runs/cnndm-scored"),
    (t, { path }) =>
      t.true(decisionsIn(path("runs/cnndm-scored")).some(({ evaluation }) => evaluation?.occlusion)),
  ],
  "sumscope run runs/cnndm --out second --temperature 1": [
    writesRun("second", first(3), { settings: { temperature: 1 } }),
    keepsSummaries("runs/cnndm", "second"),
  ],
  'sumscope run examples/article.txt --summary "The tower was built in 1849." --method occlusion --decisions all --out runs/tower':
    [
      writesRun("runs/tower", ["article"], { summary: { text: "The tower was built in 1849." } }),
      (t, { path }) =>
        t.true(decisionsIn(path("runs/tower")).every(({ attribution }) => attribution.occlusion)),
    ],
  "sumscope run data.jsonl --out quick --method direct-gradients --no-probing": [
    writesRun("quick", ARTICLES, { settings: { probing: false, methods: ["direct-gradients"] } }),
    (t, { path }) =>
      t.false(decisionsIn(path("quick")).some((decision) => "sentences" in decision || "hard" in decision)),
  ],
  "sumscope run quick --out probed --method direct-gradients": [
    writesRun("probed", ARTICLES, { settings: { probing: undefined } }),
    keepsSummaries("quick", "probed"),
    (t, { path }) =>
      t.true(decisionsIn(path("probed")).every((decision) => "sentences" in decision && "hard" in decision)),
  ],

  "sumscope run examples/articles.jsonl --method direct-gradients --shard 0/2 --out runs/shards": [
    writesShard("runs/shards/records-0-of-2.jsonl", 0),
  ],
  "sumscope run examples/articles.jsonl --method direct-gradients --shard 1/2 --out runs/shards": [
    writesShard("runs/shards/records-1-of-2.jsonl", 1),
  ],

  // These examples study a run.
  "sumscope stats runs/shards": [printsStats("runs/shards", 8)],
  "sumscope export runs/shards --out shards.parquet": [
    writesTable("shards.parquet", ["shards"], DECISION_COLUMNS),
  ],
  "sumscope stats runs/first": [printsStats("runs/first", 8)],
  "sumscope stats runs/bart": [printsStats("runs/bart", 4), prints(/^(lead|input-gradient) leads/m)],
  "sumscope stats runs/cnndm --latex": [
    printsStats("runs/cnndm", 3),
    prints("\\usepackage{booktabs}", "\\begin{tabular}"),
  ],
  "sumscope stats runs/cnndm --json": [
    (t, output) => {
      const regions = MODES.map((mode) => [mode, { count: countModes(output.path("runs/cnndm"), mode) }]);
      printsJson({ documents: 3, status: { done: 3, failed: 0 }, regions: Object.fromEntries(regions) })(
        t,
        output,
      );
    },
  ],
  "sumscope compare runs/bart runs/t5": [
    printsComparison("words", 4),
    prints(/^ +lead +\d/m, /^ +input-gradient +\d/m),
  ],
  "sumscope compare runs/bart runs/t5 --latex > table.tex && wc -l table.tex": [writesLatex("table.tex")],
  "sumscope compare runs/cnndm second": [printsComparison("tokens", 3), prints("temperature is 1, not 0.5")],
  "sumscope export runs/bart runs/t5 --out decisions.parquet": [
    writesTable("decisions.parquet", ["bart", "t5"], DECISION_COLUMNS),
  ],
  "sumscope export runs/cnndm --out decisions.parquet": [
    writesTable("decisions.parquet", ["cnndm"], DECISION_COLUMNS),
  ],
  "sumscope export runs/bart runs/t5 --table scores --out scores.parquet": [
    writesTable("scores.parquet", ["bart", "t5"], ["method", "score", "position", "source_token"]),
  ],
  "sumscope export runs/tower --table words --top 3 --out words.csv": [
    writesTable("words.csv", ["tower"], ["method", "score", "source_word"]),
    async (t, { path }) =>
      t.deepEqual(
        (await readTable(path("words.csv"))).map(({ word }) => word),
        ["The", "tower", "was", "built", "in", "1849", "."].flatMap((word) => [word, word, word]),
      ),
  ],
  "sumscope overlap runs/cnndm --corpus news=examples/articles.jsonl --json": [
    printsJson({ summaries: 3, corpora: [{ name: "news", documents: 8, found: { of: 3 } }] }),
  ],
  "sumscope bigrams runs/cnndm --corpus XS=examples/article.txt": [
    prints("count(previous token, token) / count(previous token)"),
    (t, { stdout, path }) =>
      t.regex(stdout, countModes(path("runs/cnndm"), "FT") ? /\bXS\b/ : /no FT decision/),
  ],
  "sumscope trace runs/bart --corpus train=examples/articles.jsonl --corpus-field text": [
    prints(/^ +train +8 +PT( +\d+){7}$/m, /^ +train +8 +FT( +\d+){7}$/m),
    (t, output) =>
      prints(`${countModes(output.path("runs/bart"), "PT", "FT")} PT or FT decisions`)(t, output),
  ],
  "sumscope trace runs/bart --corpus web=examples/articles.jsonl --json": [
    (t, output) => {
      const decisions = countModes(output.path("runs/bart"), "PT", "FT");
      printsJson({ decisions, corpora: [{ name: "web", documents: 8 }] })(t, output);
    },
  ],
  "console.log(files, runs.length)": [
    prints(/^1 1 0 \{\s+done: 1,\s+failed: 0,/, /^[\d.]+ 1 \d+$/m, /^\[ 'report\.html' \] 1$/m),
    (t, { path }) => t.like(readReportRuns(path("report.html")), [{ outlines: [{ id: ARTICLES[0] }] }]),
    async (t, { path }) =>
      t.is((await readTable(path("decisions.csv"))).length, decisionsIn(path("runs/one")).length),
  ],

  // These examples write a page or a figure.
  "sumscope report runs/shards --out shards.html": [
    (t, { path }) =>
      t.deepEqual(
        readReportRuns(path("shards.html"))[0]
          .outlines.map(({ id }) => id)
          .sort(),
        ARTICLES.toSorted(),
      ),
  ],
  "sumscope report runs/first --out report.html": [writesReport("report.html", ARTICLES)],
  "sumscope report runs/bart --out report.html --figures figures": [
    writesReport("report.html", first(4)),
    writesFigure("figures/map.svg", "LM", "CTX", "PT", "FT"),
    writesFigure("figures/curves.svg", "input-gradient", "DispTok", "RmTok", "DispSent", "RmSent"),
    writesFigure("figures/costs.svg", "input-gradient", "Seconds"),
  ],
  "sumscope report runs/cnndm --out report.html --figures figures": [
    writesReport("report.html", first(3)),
    writesFigure("figures/map.svg", "LM", "CTX", "PT", "FT"),
  ],
  "sumscope report runs/cnndm second --out changes.html": [writesReport("changes.html", first(3), first(3))],
  "sumscope explain examples/article.txt --json | sumscope report - --out report.html": [
    writesReport("report.html", ["article"]),
  ],
  "sumscope figure runs/bart --out summary.svg": [drawsFirstSummary("summary.svg", "runs/bart")],
  "sumscope figure runs/cnndm --out summary.svg": [drawsFirstSummary("summary.svg", "runs/cnndm")],
  "sumscope figure runs/bart --decision 3 --out heat.svg": [
    (t, output) => {
      const [{ decisions, source }] = valuesIn(output.path("runs/bart"), "records");
      writesFigure("heat.svg", `[${decisions[3].text}]`, source.text)(t, output);
    },
  ],
  "sumscope figure runs/tower --document article --out summary.svg": [
    drawsFirstSummary("summary.svg", "runs/tower"),
  ],
  "sumscope figure runs/tower --document article --matrix --out matrix.svg": [
    writesFigure("matrix.svg", "tower ←", "1849 ←"),
  ],
  "sumscope figure runs/tower --document article --word 3 --method occlusion --out heat.svg": [
    writesFigure("heat.svg", "The tower was [built]", OPENING),
  ],
  "sumscope figure runs/tower --document article --decision 3 --out token.svg": [
    (t, output) =>
      writesFigure("token.svg", `[${decisionsIn(output.path("runs/tower"))[3].text}]`, OPENING)(t, output),
  ],
};
