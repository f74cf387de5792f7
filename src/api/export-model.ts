import { basename, dirname, join, resolve } from "node:path";
import { MODEL_RULES, type OpenOptions, PROGRESS_RULES } from "../analysis/options.js";
import { toSumscopeError, messageOf } from "../base/errors.js";
import { readCheckpoint, openFallbackTokenizer } from "../checkpoints/checkpoint.js";
import { ARCHIVE_MARK, TOKENIZER_FILES } from "../checkpoints/store.js";
import { Engine } from "../engine/engine.js";
import { loadNetwork } from "../engine/model.js";
import { refuseToOverwriteInputs } from "../files/paths.js";
import { replaceFile } from "../files/replace.js";
import { validateOptions } from "../options/validate.js";
import { setupOf } from "../runtime/checkpoints.js";

/** Writes a model as one TorchScript archive, tokenizer and settings inside, for `open` and for `torch.jit.load`. */
export async function exportModel(
  model: string,
  out: string,
  options: Pick<OpenOptions, "base" | "tokenizer" | "signal" | "onProgress"> = {},
): Promise<void> {
  const { base, tokenizer } = MODEL_RULES;
  const setup = setupOf(validateOptions("exportModel", options, { base, tokenizer, ...PROGRESS_RULES }));
  const fallback = await openFallbackTokenizer(options.tokenizer, setup);
  const checkpoint = await readCheckpoint(model, fallback, setup, options.base);
  const files = [ARCHIVE_MARK, { name: "config.json", text: checkpoint.config }];
  for (const name of ["generation_config.json", ...TOKENIZER_FILES]) {
    const text = await checkpoint.stores[TOKENIZER_FILES.includes(name) ? "tokenizer" : "config"].text(name);
    if (text !== undefined) files.push({ name, text });
  }
  const weights = checkpoint.weights.flatMap(({ file, adapter }) => [
    file,
    ...(adapter ? [adapter.up.file] : []),
  ]);
  const folders = [model, options.base, options.tokenizer].filter((folder) => folder !== undefined);
  const names = [...files.map(({ name }) => name), "adapter_config.json", "model.safetensors.index.json"];
  await refuseToOverwriteInputs(out, [
    ...weights,
    ...folders.flatMap((folder) => names.map((name) => join(folder, name))),
  ]);

  const engine = await Engine.start({ name: "cpu" }, setup);
  try {
    const index = await loadNetwork(engine, checkpoint);
    await replaceFile(out, (path) => engine.submit("save", { model: index, path, files }).result);
  } catch (error) {
    throw toSumscopeError(
      messageOf(error),
      "WRITE_FAILED",
      `Cannot write ${basename(out)} in ${dirname(resolve(out))}`,
    );
  } finally {
    await engine.close();
  }
}
