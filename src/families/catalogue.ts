import { bart } from "./bart.js";
import type { Family } from "./family.js";
import { llama } from "./llama.js";
import { mbart } from "./mbart.js";
import { pegasus } from "./pegasus.js";
import { t5 } from "./t5.js";

export const FAMILIES: readonly Family[] = [bart, t5, pegasus, mbart, llama];
