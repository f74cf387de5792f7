import test from "ava";
import { sumscope } from "../support/cli.js";
import { JUDGE, OTTERS, TINY_FLAGS } from "../support/tiny.js";

const cite = (document, ...flags) =>
  sumscope(["cite", "-", ...TINY_FLAGS, "--lm", "./nowhere", "--judge", JUDGE, ...flags], {
    input: JSON.stringify(document),
  });

test("cite checks a row's own summary, and fails below a threshold", async (t) => {
  const { status, stdout, stderr } = await cite(OTTERS, "--json", "--fail-below", "0");
  t.is(status, 0, stderr);
  t.like(JSON.parse(stdout), { id: "otters", summary: OTTERS.summary, sentences: [{ start: 0, end: 24 }] });

  const shown = await cite({ ...OTTERS, summary: `${OTTERS.summary}\x1b[2J` }, "--fail-below", "1");
  t.is(shown.status, 3);
  t.regex(shown.stdout, /verdict +\w.*chance[^]*source +Otters have returned to a river\./);
  t.false(shown.stdout.includes("\x1b"));
  t.is((await cite(OTTERS, "--fail-below", "50")).status, 2);
});

test("the gate fails what it could not check, and never checks a summary of the model's", async (t) => {
  for (const summary of ["Here is a summary:", "Otters have returned.\n\n维修费用为九百万英镑。"])
    t.is((await cite({ ...OTTERS, summary }, "--fail-below", "0")).status, 3);
  const { status, stdout, stderr } = await cite(
    { sentences: OTTERS.sentences, gist: "Otters left." },
    "--fail-below",
    "0",
  );
  t.deepEqual([status, stdout], [1, ""]);
  t.regex(stderr, /ignores --model, --lm[^]*no summary to check.*"gist"/);
});

test("the exit status follows `passed`, and kept fields and wrong marks are shown", async (t) => {
  const row = { sources: OTTERS.sentences, answer: "Otters have returned to a river [9].", team: "a" };
  for (const [threshold, status, passed] of [
    ["0", 0, true],
    ["1", 3, false],
  ]) {
    const result = await cite(row, "--json", "--keep-field", "team", "--fail-below", threshold);
    t.is(result.status, status, result.stderr);
    t.like(JSON.parse(result.stdout), { passed, fields: { team: "a" } });
  }
  t.regex((await cite(row)).stdout, /mark +“\[9\]” names a source that was not given/);
});

test("--question is read as a row's own question is", async (t) => {
  const [row, question] = [{ sentences: OTTERS.sentences, summary: "Yes." }, "Have otters returned?"];
  const [flag, field, none] = await Promise.all(
    [[row, "--question", question], [{ ...row, question }], [row]].map(
      async (args) => JSON.parse((await cite(...args, "--json")).stdout).sentences[0],
    ),
  );
  t.deepEqual(flag, field);
  t.deepEqual([flag.citations[0].text, none.citations], [OTTERS.sentences[0], []]);
});
