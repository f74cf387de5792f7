import { bart } from "./bart.js";
import type { Family } from "./family.js";
import { gemma } from "./gemma.js";
import { llama } from "./llama.js";
import { mbart } from "./mbart.js";
import { mistral } from "./mistral.js";
import { mt5 } from "./mt5.js";
import { pegasus } from "./pegasus.js";
import { phi } from "./phi.js";
import { qwen } from "./qwen.js";
import { t5 } from "./t5.js";

export const FAMILIES: readonly Family[] = [bart, t5, mt5, pegasus, mbart, llama, qwen, mistral, phi, gemma];
