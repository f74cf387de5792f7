// An exported archive's own `forward`, run by libtorch alone, gives transformers' predictions.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import test from "ava";
import { readMetadata } from "../../dist/checkpoints/checkpoint.js";
import { exportModel } from "../../dist/index.js";
import { near, reference } from "../support/agreement.js";
import { withSettings } from "../support/checkpoints.js";
import { compile } from "../support/compile.js";
import { scratch } from "../support/scratch.js";
import { fixture, TINY } from "../support/tiny.js";

const forward = await compile(new URL("../stand-in/forward.cpp", import.meta.url), "forward");
const idsOf = (tokens) => tokens.map(({ id }) => id);

const [record] = reference("tiny-summarizer.jsonl");
const CASES = [
  { title: "bart", folder: TINY.model, changes: {}, record },
  ...reference("families.jsonl").map((line) => ({ ...line, folder: fixture(`families/${line.model}`) })),
];

for (const { title, folder, changes, record } of CASES) {
  test.serial(title, async (t) => {
    const [model, archive] = [withSettings(t, "config.json", changes, folder), join(scratch(t), "model.pt")];
    await exportModel(model, archive);
    const { prompt, defaults, opening } = await readMetadata(model, undefined, {});
    const { head, tail } = await prompt(defaults.prompt).frame();
    const [source, summary] = [[...head, ...idsOf(record.source.tokens), ...tail], idsOf(record.decisions)];
    // Without an encoder, the prompt's last token predicts the summary's first.
    const prefix = [...(opening.length > 0 ? opening : [source.pop()]), ...summary.slice(0, -1)];

    const env = { ...process.env, OMP_NUM_THREADS: "1" };
    const { stdout } = await promisify(execFile)(forward, [archive, source.join(" "), prefix.join(" ")], {
      env,
    });
    const rows = stdout.trim().split("\n").slice(-summary.length);
    near(
      t,
      rows.map((row, i) => Number(row.split(" ")[summary[i]])),
      record.decisions.map(({ logProbability }) => logProbability.full),
      1e-4,
    );
  });
}
