/** torch's pickled checkpoints. The pickle is read as data: nothing that it names is run. */
import { BufferReader, Parser } from "pickleparser";
import { z } from "zod";
import type { StoredTensor } from "../../engine/addon.js";
import { readBytes } from "./bytes.js";
import { type TorchZip, withZip } from "./zip.js";

const STORAGE_TYPES: Partial<Record<string, [dtype: string, element: number]>> = {
  DoubleStorage: ["fp64", 8],
  FloatStorage: ["fp32", 4],
  HalfStorage: ["fp16", 2],
  BFloat16Storage: ["bf16", 2],
  LongStorage: ["int64", 8],
  IntStorage: ["int32", 4],
  ByteStorage: ["uint8", 1],
  BoolStorage: ["bool", 1],
};

const LEGACY_MAGIC = Buffer.from("80028a0a6cfc9c46f9206aa850192e", "hex");
const MAX_PICKLE_BYTES = 2 ** 24;

const count = z.int().nonnegative();
const storageSchema = z.object({ key: z.string(), dtype: z.string(), element: count, elements: count });
const viewSchema = z.object({
  storage: storageSchema,
  start: count,
  shape: z.array(count),
  strides: z.array(count),
});
type Storage = z.infer<typeof storageSchema>;

/** Stands in for a TorchScript module: it only holds the attributes. */
class Module {
  attributes?: Map<string, unknown>;

  __setstate__(attributes: Map<string, unknown>): void {
    this.attributes = attributes;
  }
}

const first = (value: unknown): unknown => value;
const STAND_INS: Partial<Record<string, unknown>> = {
  "collections.OrderedDict": (pairs: [unknown, unknown][] = []) => new Map(pairs),
  "torch._utils._rebuild_tensor_v2": (
    storage: unknown,
    start: unknown,
    shape: unknown,
    strides: unknown,
  ) => ({
    storage,
    start,
    shape,
    strides,
  }),
  "torch._utils._rebuild_parameter": first,
  "torch.jit._pickle.restore_type_tag": first,
  "__torch__.Model": Module,
  "__torch__.Bart": Module, // its name in the archives of version 0.1
};

/** A parser that notes in `storages` each storage that the pickle refers to. */
function parserFor(storages: Map<string, Storage>): Parser {
  return new Parser({
    unpicklingTypeOfDictionary: "Map",
    nameResolver: {
      resolve(module, name) {
        const known = module === "torch" ? STORAGE_TYPES[name] : STAND_INS[`${module}.${name}`];
        if (!known)
          throw new Error(`it holds a ${module}.${name}, not plain weights. Save it with save_pretrained`);
        return known as () => unknown;
      },
    },
    persistentResolver: {
      resolve(id: unknown) {
        const [, [dtype, element], key, , elements] = id as [
          string,
          [string, number],
          string,
          string,
          number,
        ];
        storages.set(key, { key, dtype, element, elements });
        return storages.get(key);
      },
    },
  });
}

/** `offsets` gives where each storage starts in the file. */
function tensorsOf(file: string, weights: unknown, offsets: Map<string, number>): StoredTensor[] {
  if (!(weights instanceof Map)) throw new Error("it holds no table of weights");
  return [...(weights as Map<string, unknown>)].flatMap(([name, value]) => {
    const { data } = viewSchema.safeParse(value);
    const offset = data && offsets.get(data.storage.key);
    if (!data || offset === undefined) return [];
    const { storage, start, shape, strides } = data;
    return {
      name: String(name),
      file,
      dtype: storage.dtype,
      offset: offset + start * storage.element,
      shape,
      strides,
    };
  });
}

/** The format since torch 1.6, and that of TorchScript archives: the pickle and each storage are zip entries. */
export async function readZipped(file: string, zip: TorchZip): Promise<StoredTensor[]> {
  const pickle = await zip.read("data.pkl");
  if (!pickle) throw new Error("it is a zip with no data.pkl");
  const storages = new Map<string, Storage>();
  const root = parserFor(storages).parse<unknown>(pickle);

  const offsets = new Map<string, number>();
  for (const { key, element, elements } of storages.values()) {
    const { offset, bytes } = await zip.locate(`data/${key}`);
    if (bytes < element * elements) throw new Error(`its storage ${key} is cut short`);
    offsets.set(key, offset);
  }
  return tensorsOf(file, root instanceof Module ? root.attributes?.get("weights") : root, offsets);
}

/** The older format: five pickles, then each storage's bytes after its 8-byte length. */
function readLegacy(file: string, head: Buffer): StoredTensor[] {
  const storages = new Map<string, Storage>();
  const parser = parserFor(storages);
  const reader = new BufferReader(new Uint8Array(head));
  reader.skip(LEGACY_MAGIC.length);
  const [, , weights, order] = ["version", "system", "weights", "order"].map(() =>
    parser.read<unknown>(reader),
  );

  const offsets = new Map<string, number>();
  let position = reader.position;
  for (const key of order as string[]) {
    const { element, elements } = storageSchema.parse(storages.get(key));
    offsets.set(key, position + 8);
    position += 8 + element * elements;
  }
  return tensorsOf(file, weights, offsets);
}

export async function readPickled(file: string): Promise<StoredTensor[]> {
  const opening = await readBytes(file, 0, LEGACY_MAGIC.length);
  if (opening.equals(LEGACY_MAGIC)) return readLegacy(file, await readBytes(file, 0, MAX_PICKLE_BYTES));
  if (opening.toString("latin1", 0, 2) !== "PK") throw new Error("it is in neither of torch's formats");
  return withZip(file, (zip) => readZipped(file, zip));
}
