/** LoRA adapters as PEFT saves them. They are merged into the weights at load. */
import { z } from "zod";
import { SumscopeError } from "../base/errors.js";
import type { StoredTensor, Weight } from "../engine/addon.js";
import type { TensorSpec } from "../families/family.js";
import { parseJson, type Store } from "./store.js";
import {
  checkedTensor,
  plainName,
  type Selection,
  selectTensors,
  transposed,
  unwrappedName,
} from "./tensors.js";

const adapterSchema = z.looseObject({
  peft_type: z.string().nullish(),
  base_model_name_or_path: z.string().nullish(),
  revision: z.string().nullish(),
  lora_alpha: z.number().default(8),
  alpha_pattern: z.record(z.string(), z.number()).nullish(),
  use_rslora: z.boolean().nullish(),
  init_lora_weights: z.unknown().optional(),
});

export interface Adapter {
  name: string;
  settings: z.infer<typeof adapterSchema>;
  /** By their plain names. Each one's own `name` is its path in the model, which `alpha_pattern` matches. */
  tensors: Map<string, StoredTensor>;
  /** The size of the vocabulary that it was trained with, if it holds embeddings. */
  vocabulary?: number;
}

/** Each makes an adapter more than a low-rank sum over the base's own weights. */
const BEYOND_LORA = [
  "use_dora",
  "use_qalora",
  "fan_in_fan_out",
  "layer_replication",
  "alora_invocation_tokens",
  "arrow_config",
  "kasa_config",
  "use_bdlora",
];

const EMBEDDINGS = /^(shared|((en|de)coder\.)?embed_tokens|lm_head)\.weight$/;

function cannotMerge(name: string, what: string): never {
  const remedy = "Merge it first, with PEFT's merge_and_unload and save_pretrained.";
  throw new SumscopeError(
    "INVALID_MODEL",
    `${name} holds an adapter ${what}, and sumscope merges only plain LoRA. ${remedy}`,
  );
}

export async function readAdapter(store: Store): Promise<Adapter | undefined> {
  const { name } = store;
  const text = await store.text("adapter_config.json");
  if (text === undefined) return undefined;
  const settings = parseJson(name, "adapter_config.json", text, adapterSchema);
  requirePlainLora(name, settings);

  const named = (await store.tensors("adapter")).map((tensor) => {
    const path = unwrappedName(tensor.name).replace(/^base_model\.model\./, "");
    return { ...tensor, name: path.replace(".base_layer.", ".") };
  });
  const tensors = new Map(named.map((tensor) => [plainName(tensor.name), tensor]));
  const vocabulary = named.find((tensor) => EMBEDDINGS.test(plainName(tensor.name)))?.shape[0];
  return { name, settings, tensors, vocabulary };
}

function requirePlainLora(name: string, settings: Adapter["settings"]): void {
  if (!settings.peft_type) {
    const message =
      settings.lora_parameters || settings.fine_tune_type
        ? `${name} holds an mlx-lm adapter, and sumscope merges only PEFT's. Fuse it first, with mlx_lm.fuse.`
        : `${name} holds an adapter that is not PEFT's: adapter_config.json has no peft_type. Merge it into its base first.`;
    throw new SumscopeError("INVALID_MODEL", message);
  }
  if (settings.peft_type !== "LORA") cannotMerge(name, `of the kind ${settings.peft_type}`);
  const beyond = BEYOND_LORA.find((setting) => settings[setting]);
  if (beyond) cannotMerge(name, `with ${beyond}`);
  const start = String(settings.init_lora_weights);
  if (/^(pissa|olora|loftq|corda|astra|lora_ga)/.test(start))
    cannotMerge(name, `begun with ${start}, which alters its base`);
}

/** The base's tensors with the adapter's: any that it saved whole take their place, and others gain a low-rank pair. */
export function selectAdapted(adapter: Adapter, base: StoredTensor[], specs: TensorSpec[]): Selection {
  const unused = new Set(adapter.tensors.keys());
  function take(name: string): StoredTensor | undefined {
    unused.delete(name);
    return adapter.tensors.get(name);
  }

  const own = new Map(base.map((tensor) => [plainName(tensor.name), tensor]));
  const tensors = new Map(own);
  for (const { name, within, aliases = [], shape } of specs) {
    const stored = within?.name ?? name;
    const names = [stored, ...aliases];
    // The encoder and the decoder read `shared`. Tied embeddings stay the base's, unless they no longer fit.
    const before = names.map((alias) => own.get(alias)).find(Boolean);
    const resized =
      before && shape.includes(adapter.vocabulary!) && !before.shape.includes(adapter.vocabulary!);
    const sources = resized
      ? names
      : name.endsWith("embed_tokens.weight")
        ? [stored, "shared.weight"]
        : [stored];
    const saved = sources.map(take).find(Boolean);
    if (resized && !saved) cannotMerge(adapter.name, `with a vocabulary of its own but without ${stored}`);
    if (saved ?? before) tensors.set(stored, { ...(saved ?? before)!, name: stored });
  }

  const selection = selectTensors([...tensors.values()], specs);
  for (const { stored } of selection.selected) stored.adapter = pairFor(stored, adapter, take);
  // A text passes through no part that reads images.
  const left = [...unused].find((name) => !/^(vision_tower|multi_modal_projector)\./.test(name));
  if (left) cannotMerge(adapter.name, `with the tensor ${left}`);
  return selection;
}

function pairFor(
  { name, shape }: Weight,
  { name: model, settings }: Adapter,
  take: (name: string) => StoredTensor | undefined,
): Weight["adapter"] {
  if (!name.endsWith(".weight")) return undefined;
  const module = name.replace(/\.weight$/, "");
  const [a, b] = ["A", "B"].map(
    (part) => take(`${module}.lora_${part}.weight`) ?? take(`${module}.lora_embedding_${part}`),
  );
  if (!a && !b) return undefined;
  if (!a || !b) cannotMerge(model, `with half a pair for ${module}`);
  // A table of embeddings has a row for each input, where a linear layer has a column.
  const isTable = a.name.endsWith("lora_embedding_A");
  if (isTable && settings.ensure_weight_tying) cannotMerge(model, "with ensure_weight_tying");
  const [down, up] = isTable ? [transposed(b), transposed(a)] : [a, b];

  const [rank] = down.shape;
  const path = a.name.replace(/\.lora_.*/, "");
  const own = Object.entries(settings.alpha_pattern ?? {}).find(([key]) =>
    new RegExp(`^(.*\\.)?(${key})$`).test(path),
  );
  const scale = (own?.[1] ?? settings.lora_alpha) / (settings.use_rslora ? Math.sqrt(rank) : rank);
  return { down: checkedTensor(down, [rank, shape[1]]), up: checkedTensor(up, [shape[0], rank]), scale };
}
