// What an output does to the file that was there.
import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import test from "ava";
import { saveText } from "../../dist/files/replace.js";
import { exportModel, exportTable } from "../../dist/index.js";
import { BIN, sumscope } from "../support/cli.js";
import { copyOf } from "../support/checkpoints.js";
import { madeRecord } from "../support/made-records.js";
import { scratch } from "../support/scratch.js";
import { fixture, TINY, TINY_FLAGS } from "../support/tiny.js";

const RECORD = madeRecord("a", ["Rain", " fell", " on", " Leeds"]);
const SET = { settings: RECORD.settings, records: () => [RECORD] };

test("export replaces an export, and no other file unless it is forced to", async (t) => {
  const folder = scratch(t);
  const parquet = fs.readdirSync(fixture("formats")).find((name) => /^(?!looping).*\.parquet$/.test(name));
  const dataSets = {
    "data.csv": "id,article\n1,Rain fell all night.\n",
    "own-names.CSV": "key;body\r\n1;\r\n2;Rain fell all night.\r\n",
    "excel.csv": Buffer.from("\ufeffid,text\r\n1,Rain fell all night.\r\n", "utf16le"),
    "chinese.csv": "id,text\n1,昨天晚上下了一整夜的雨。\n",
    "spans.csv": "id,word,start,end\n1,Leeds,13,18\n",
    "scores.csv": "id,label\n1,0.5\n",
    "header-only.csv": "id,token,start,end,mode\n",
    "damaged.parquet": "PAR1",
    "data.parquet": fs.readFileSync(fixture(`formats/${parquet}`)),
  };
  for (const [name, content] of Object.entries(dataSets)) {
    const [path, link] = [join(folder, name), join(folder, `link-${name}`)];
    fs.writeFileSync(path, content);
    fs.symlinkSync(name, link);
    for (const out of [path, link])
      await t.throwsAsync(exportTable([SET], out), { message: /not an earlier export.*--force/ }, name);
    t.deepEqual(fs.readFileSync(path), Buffer.from(content));
    t.is(await exportTable([SET], path, { force: true }), 4);
  }
  for (const out of ["table.csv", "table.parquet"].map((name) => join(folder, name))) {
    fs.writeFileSync(out, "");
    for (const table of ["sentences", "spans", "documents", "decisions", "decisions"])
      await t.notThrowsAsync(exportTable([SET], out, { table }));
  }
});

test("a page does not overwrite its article, nor an archive its model", async (t) => {
  const page = join(scratch(t), "article.html");
  fs.writeFileSync(page, "Rain fell.");
  t.is((await sumscope(["explain", page, "--format", "text", "--out", page, ...TINY_FLAGS])).status, 2);
  t.is(fs.readFileSync(page, "utf8"), "Rain fell.");

  const model = copyOf(t);
  for (const name of fs.readdirSync(model))
    await t.throwsAsync(
      exportModel(model, join(model, name)),
      { message: /would overwrite the input/ },
      name,
    );
});

test("a replaced file keeps its mode and its links, and its draft is never more open than it", async (t) => {
  const folder = scratch(t);
  const at = (name) => join(folder, name);
  const modeOf = (name) => fs.statSync(at(name)).mode & 0o777;
  fs.mkdirSync(at("far"));
  fs.symlinkSync("far/second", at("first"));
  fs.symlinkSync("../file", at("far/second"));
  await saveText(at("first"), "made through links that led nowhere");
  for (const mode of [0o600, 0o664, 0o444]) {
    fs.chmodSync(at("file"), mode);
    async function* text() {
      t.is(modeOf(fs.readdirSync(folder).find((name) => name.endsWith(".draft"))), 0o600);
      yield String(mode);
    }
    await saveText(at("first"), text());
    t.deepEqual([fs.readFileSync(at("file"), "utf8"), modeOf("file")], [String(mode), mode]);
  }
  t.is(fs.readlinkSync(at("first")), "far/second");

  fs.symlinkSync("loop", at("loop"));
  await t.throwsAsync(saveText(at("loop"), "text"), { code: "WRITE_FAILED" });
});

test("export-model on a full disk says so, keeps the old archive and leaves no draft", async (t) => {
  const folder = scratch(t);
  const out = join(folder, "model.pt");
  await exportModel(TINY.model, out);
  const whole = fs.readFileSync(out);
  // The limit is in blocks of 512 bytes. The last one holds the archive's directory.
  for (const blocks of [20, Math.ceil(whole.length / 512) - 1]) {
    const limited = [
      "-c",
      `ulimit -f ${blocks}; exec "$@"`,
      "sh",
      process.execPath,
      BIN,
      "export-model",
      TINY.model,
      "--out",
      out,
    ];
    const { code, stderr } = await t.throwsAsync(promisify(execFile)("sh", limited));
    t.is(code, 1);
    t.regex(stderr, /^error: Cannot write model\.pt .*File too large/);
    t.deepEqual(fs.readdirSync(folder), ["model.pt"]);
    t.true(whole.equals(fs.readFileSync(out)));
  }
});
