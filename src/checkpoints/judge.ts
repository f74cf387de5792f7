/** The judge: a model that says whether a passage supports a claim. It is a classifier, or it is asked a question. */
import { basename } from "node:path";
import { SumscopeError } from "../base/errors.js";
import type { Network, Row } from "../engine/addon.js";
import type { Classifier, TensorSpec } from "../families/family.js";
import type { Setup } from "../setup/cache.js";
import {
  type Checkpoint,
  type CheckpointMetadata,
  type StoredTokenizer,
  readMetadata,
} from "./checkpoint.js";

export interface Judge
  extends Network, Pick<Checkpoint, "identity" | "tokenizer" | "tensors" | "overflowsFp16"> {
  /** Its first query is for "yes", and the others are the ways to say "no". It may be too long for the model. */
  rowOf(passage: string, claim: string): Promise<Row>;
}

type Form = Pick<Judge, "rowOf"> & Partial<Pick<Judge, "shape">> & { tensors?: TensorSpec[] };

/** The ids of "1" and "0" as MiniCheck-Flan-T5 writes them (Tang et al., 2024). Only its name tells it from Flan-T5. */
const MINICHECK = { name: /minicheck/i, answers: [209, 3] };

export async function readJudge(
  name: string,
  fallback: StoredTokenizer | undefined,
  setup: Setup,
): Promise<Judge> {
  const outline = await readMetadata(name, fallback, setup);
  const form = await formOf(outline);
  return { ...(await outline.withWeights(form.tensors)), ...form };
}

async function formOf(outline: CheckpointMetadata): Promise<Form> {
  const isT5 = outline.architecture.name === "t5";
  if (isT5 && MINICHECK.name.test(basename(outline.name))) return asMiniCheck(outline);
  if (isT5 || outline.chat) return asQuestion(outline);

  const classifier = outline.classifier?.();
  const entailment = classifier?.labels.findIndex((label) => /^entail/i.test(label)) ?? -1;
  if (classifier && entailment >= 0) return asClassifier(outline, classifier, entailment);
  throw new SumscopeError(
    "INVALID_MODEL",
    `${outline.name} cannot be the judge: it is neither a T5, a chat model, nor a BART with "entailment" in ` +
      "the id2label of its config.json. Leave out --judge for the default.",
  );
}

/** Asks for each of these tokens after the whole prefix. */
function rowAsking(source: ArrayLike<number>, prefix: ArrayLike<number>, answers: number[]): Row {
  return {
    source: Int32Array.from(source),
    prefix: Int32Array.from(prefix),
    positions: Int32Array.from(answers, () => prefix.length - 1),
    tokens: Int32Array.from(answers),
  };
}

function asClassifier({ tokenizer }: CheckpointMetadata, classifier: Classifier, entailment: number): Form {
  const { shape, tensors, labels } = classifier;
  const answers = [entailment, ...[...labels.keys()].filter((label) => label !== entailment)];
  async function rowOf(passage: string, claim: string): Promise<Row> {
    const { source, prefix } = classifier.rowOf(
      await tokenizer.encode(passage),
      await tokenizer.encode(claim),
    );
    return rowAsking(source, prefix, answers);
  }
  return { shape, tensors, rowOf };
}

/** SCALE's prompt (Lattimer et al., 2023). */
async function asQuestion(outline: CheckpointMetadata): Promise<Form> {
  const prompt = outline.prompt();
  const [yes, no] = await Promise.all(["Yes", "No"].map((answer) => prompt.tokenizeSummary(answer)));
  // A small vocabulary starts both with a blank piece, so they are compared where they part.
  const parting = yes.findIndex(({ id }, i) => id !== no[i].id);
  const prefix = [...outline.opening, ...yes.slice(0, parting).map(({ id }) => id)];
  async function rowOf(passage: string, claim: string): Promise<Row> {
    const question = `${passage} Question: Does this imply that "${claim}"? Yes or No?`;
    const { head, tokens, tail } = await prompt.tokenize(question);
    const source = [...head, ...tokens.map(({ id }) => id), ...tail];
    return rowAsking(source, prefix, [yes[parting].id, no[parting].id]);
  }
  return { rowOf };
}

function asMiniCheck({ tokenizer, opening }: CheckpointMetadata): Form {
  const end = tokenizer.idOf("</s>")!;
  async function rowOf(passage: string, claim: string): Promise<Row> {
    const [first, second] = [await tokenizer.encode(`predict: ${passage}`), await tokenizer.encode(claim)];
    return rowAsking([...first, end, ...second, end], opening, MINICHECK.answers);
  }
  return { rowOf };
}
