// A training loop or `cp` may write over a checkpoint at any time.
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { readCheckpoint } from "../../dist/checkpoints/checkpoint.js";
import { loadNetwork } from "../../dist/engine/model.js";
import { exportModel } from "../../dist/index.js";
import { copyOf } from "../support/checkpoints.js";
import { openTiny } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { fixture, OTTERS, TINY } from "../support/tiny.js";

const REWRITES = {
  "in place": (file) => {
    const bytes = readFileSync(file);
    writeFileSync(file, bytes.fill(0, bytes.length >> 1), { flag: "r+" });
  },
  "from nothing": (file) => truncateSync(file),
};

const CHECKPOINTS = {
  "a folder's weights": (t) => {
    const model = copyOf(t, fixture("families/t5"));
    return { model, lm: fixture("families/t5"), file: join(model, "model.safetensors") };
  },
  "an archive": async (t) => {
    const file = join(scratch(t), "model.pt");
    await exportModel(TINY.model, file);
    return { model: file, lm: TINY.lm, file };
  },
};

for (const [what, prepare] of Object.entries(CHECKPOINTS)) {
  for (const [how, rewrite] of Object.entries(REWRITES)) {
    test(`${what}, rewritten ${how} after loading, give the same record`, async (t) => {
      const { file, ...models } = await prepare(t);
      const scope = await openTiny(t, models);
      const before = await scope.explain(OTTERS);
      rewrite(file);
      t.deepEqual(await scope.explain(OTTERS), before);
    });

    test(`${what}, rewritten ${how} once the revision is known, are refused`, async (t) => {
      const { file, model } = await prepare(t);
      const { engine } = (await openTiny(t)).runtime.devices[0];
      const checkpoint = await readCheckpoint(model, undefined, {});
      rewrite(file);
      await t.throwsAsync(loadNetwork(engine, checkpoint), {
        code: "INVALID_MODEL",
        message: /changed while the model was loading/,
      });
    });
  }
}
