/** What all decoder-only models share: how they are prompted, masked, and asked as a language model. */
import { toSumscopeError } from "../base/errors.js";
import type { Shape } from "../engine/addon.js";
import { ChatTemplate } from "../text/chat.js";
import type { Sides } from "../text/tokenizer.js";
import { type Description, type ModelFiles, requireTokenId, type Wrapping } from "./family.js";

const INSTRUCTION = "Summarize this article.\n\n";

export type ChatNetwork = Pick<Description, "architecture" | "shape" | "tensors" | "lacks">;

export async function chatModel(
  model: ModelFiles,
  network: ChatNetwork,
  config: { bos_token_id?: number | null; eos_token_id?: number[] | null },
): Promise<Description> {
  const { tokenizer } = model;
  const { chatTemplate, roles } = tokenizer.settings;
  const template = chatTemplate === undefined ? undefined : await ChatTemplate.load(chatTemplate, roles);
  const ends = config.eos_token_id?.length
    ? config.eos_token_id
    : [requireTokenId(model, roles.eos_token ?? "</s>")];
  const start = config.bos_token_id ?? ends[0];
  return {
    ...network,
    generation: { eos_token_id: ends },
    endOfTurn: template && tokenizer.controlAtStartOf(template.afterAnswer()),
    newTokens: 256,
    defaults: defaultsOf(network.shape),
    wrap: (sides) => ({
      ...(template ? asMessage(model, template, sides) : asText(model, start, sides)),
      last: [],
      continues: true,
      // The method's reference values have its blank line as one token. GPT-2's pattern would split it before a word.
      headApart: sides.before === INSTRUCTION,
    }),
    // A control token in the middle of a text would disturb far more than its own place.
    filler: (await tokenizer.encode(" _"))[0],
    // Without a template, it continues plain text. One pass asks for every token.
    languageRows: (summary) => [
      {
        row: {
          source: Int32Array.of(start),
          prefix: new Int32Array(summary.slice(0, -1)),
          positions: new Int32Array(summary.map((_, decision) => decision - 1)),
          tokens: new Int32Array(summary),
        },
      },
    ],
    chat: template !== undefined,
    writesLines: true,
  };
}

/** Gradients are taken on the embeddings, where the path is rough and needs more steps. */
function defaultsOf({ positions }: Shape): Description["defaults"] {
  return { prompt: `${INSTRUCTION}{text}`, maxSourceTokens: positions, steps: 64 };
}

/** A chat model gets the prompt as the user's message. */
function asMessage({ name }: ModelFiles, template: ChatTemplate, sides: Sides): Omit<Wrapping, "last"> {
  try {
    return { first: [], ...template.around(sides) };
  } catch (error) {
    throw toSumscopeError(error, "INVALID_MODEL", `Cannot use the chat template of ${name}`);
  }
}

/** A base model gets it as it is, after what any text starts with. S∅ must read something. */
function asText(model: ModelFiles, start: number, sides: Sides): Omit<Wrapping, "last"> {
  const leading = model.tokenizer.settings.leading.map((spelling) => requireTokenId(model, spelling));
  const isBare = leading.length === 0 && sides.before.replace(/ $/, "") + sides.after === "";
  return { first: isBare ? [start] : leading, ...sides };
}
