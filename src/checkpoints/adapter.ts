/** LoRA adapters as PEFT saves them. They are merged into the weights at load. */
import { z } from "zod";
import type { StoredTensor, Weight } from "../engine/addon.js";
import { SumscopeError } from "../errors.js";
import { readJson, type Store } from "./store.js";
import { checked, plainName, type Selected } from "./tensors.js";

const adapterSchema = z.looseObject({
  peft_type: z.string(),
  base_model_name_or_path: z.string().nullish(),
  revision: z.string().nullish(),
  lora_alpha: z.number().default(8),
  alpha_pattern: z.record(z.string(), z.number()).nullish(),
  use_rslora: z.boolean().nullish(),
  init_lora_weights: z.unknown().optional(),
});
export type Adapter = z.infer<typeof adapterSchema>;

/** Each makes an adapter more than a low-rank sum over the base's own weights. */
const BEYOND_LORA = [
  "use_dora",
  "use_qalora",
  "fan_in_fan_out",
  "layer_replication",
  "alora_invocation_tokens",
];

function cannotMerge(name: string, what: string): never {
  const remedy = "Merge it first, with PEFT's merge_and_unload and save_pretrained.";
  throw new SumscopeError(
    "INVALID_MODEL",
    `${name} holds an adapter ${what}, and sumscope merges only plain LoRA. ${remedy}`,
  );
}

export async function readAdapter(store: Store): Promise<Adapter | undefined> {
  const adapter = await readJson(store, "adapter_config.json", adapterSchema);
  if (!adapter) return undefined;
  if (adapter.peft_type !== "LORA") cannotMerge(store.name, `of the kind ${adapter.peft_type}`);
  const beyond = BEYOND_LORA.find((setting) => adapter[setting]);
  if (beyond) cannotMerge(store.name, `with ${beyond}`);
  const start = String(adapter.init_lora_weights);
  if (/^(pissa|olora|loftq|corda)/.test(start))
    cannotMerge(store.name, `begun with ${start}, which alters its base`);
  return adapter;
}

/** The weights with the adapter's tensors: a low-rank pair for some, and a replacement for any that it saved whole. */
export function adapted(
  name: string,
  adapter: Adapter,
  tensors: StoredTensor[],
  selected: Selected[],
): Selected[] {
  const moduleOf = (tensor: StoredTensor): string =>
    tensor.name.replace(/^base_model\.model\./, "").replace(".base_layer.", ".");
  const byName = new Map(tensors.map((tensor) => [plainName(moduleOf(tensor)), tensor]));
  const unused = new Set(byName.keys());
  function take(name: string): StoredTensor | undefined {
    unused.delete(name);
    return byName.get(name);
  }

  function merge(base: Weight): Weight {
    const saved = take(base.name);
    const weight = saved ? checked({ ...saved, name: base.name }, base.shape) : base;
    const [down, up] = ["lora_A", "lora_B"].map((part) =>
      take(base.name.replace(/(?=weight$)|$/, `${part}.`)),
    );
    if (!down || !up) return weight;

    const [rank] = down.shape;
    const module = moduleOf(down).replace(".lora_A.weight", "");
    const own = Object.entries(adapter.alpha_pattern ?? {}).find(([key]) =>
      new RegExp(`^(.*\\.)?(${key})$`).test(module),
    );
    const scale = (own?.[1] ?? adapter.lora_alpha) / (adapter.use_rslora ? Math.sqrt(rank) : rank);
    const pair = { down: checked(down, [rank, base.shape[1]]), up: checked(up, [base.shape[0], rank]) };
    return { ...weight, adapter: { ...pair, scale } };
  }
  const result = selected.map(({ spec, stored }) => ({ spec, stored: merge(stored) }));
  const [left] = unused;
  if (left) cannotMerge(name, `with the tensor ${left}`);
  return result;
}
