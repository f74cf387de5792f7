import { mkdtemp, rename, rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { readSpareTokenizer, setupOf } from "../analysis/models.js";
import { given, type OpenOptions } from "../analysis/options.js";
import { readCheckpoint } from "../checkpoints/checkpoint.js";
import { ARCHIVE_MARK, TEXT_FILES } from "../checkpoints/store.js";
import { Engine } from "../engine/engine.js";
import { coded, messageOf } from "../errors.js";

/** Writes a model as one TorchScript archive, tokenizer and settings inside, for `open` and for `torch.jit.load`. */
export async function exportModel(
  model: string,
  out: string,
  options: Pick<OpenOptions, "tokenizer" | "signal" | "onProgress"> = {},
): Promise<void> {
  const setup = setupOf(given({ ...options, model }));
  const { spare, store: lender } = await readSpareTokenizer(options.tokenizer, setup);
  const { store, shape, tensors, tokenizer } = await readCheckpoint(model, spare, setup);
  const files = [ARCHIVE_MARK];
  for (const name of TEXT_FILES) {
    const owner = lender && tokenizer === spare && !name.includes("config") ? lender : store;
    const text = await owner.text(name);
    if (text !== undefined) files.push({ name, text });
  }

  const engine = await Engine.start({ name: "cpu" }, setup);
  let draft: string | undefined;
  try {
    // Written beside its place and then moved, so that an archive there is always whole.
    draft = await mkdtemp(join(dirname(resolve(out)), ".sumscope-"));
    const path = join(draft, "bart.pt");
    const { arrays } = await engine.submit("load", { shape, tensors }).result;
    await engine.submit("save", { model: arrays.model[0], path, files }).result;
    await rename(path, out);
  } catch (error) {
    throw coded(
      messageOf(error),
      "WRITE_FAILED",
      `Cannot write ${basename(out)} in ${dirname(resolve(out))}`,
    );
  } finally {
    await engine.close();
    if (draft) await rm(draft, { recursive: true, force: true });
  }
}
