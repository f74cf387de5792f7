/** Okabe and Ito's colours, which stay apart under colour blindness, and show on light and on dark. */
import type { Mode } from "../../record/record.js";

export const MODE_COLOURS: Record<Mode, string> = {
  LM: "#3a8fd0",
  CTX: "#009e73",
  PT: "#cc79a7",
  FT: "#e0661a",
  OTHER: "#8a8f98",
};

/** For a score that speaks for a word, and against it. */
export const [FOR, AGAINST] = ["#ffb92e", "#8fa6ff"];

/** For max P_sent from 0 to 1. It darkens all the way, so it reads in greyscale too. */
export const SENTENCE_RAMP = ["#f2a72e", "#cf5684", "#585edb"];

/** For a decision whose P_sent is unknown. */
export const UNPROBED_COLOUR = "#8a8f98";

const COLOURS = ["#0d7fc4", "#e0661a", "#009e73", "#cc79a7", "#d9a400", "#56b4e9", "currentColor"];
const SYMBOLS = ["circle", "square", "triangle", "diamond", "star", "cross"] as const;

export interface RunMethod {
  name: string;
  baseline: boolean;
}

export interface MethodStyle {
  colour: string;
  symbol: (typeof SYMBOLS)[number];
  dashes?: string;
}

/** Colour and symbol both tell methods apart. The baselines stand back, grey and dashed. */
export function styleOf(method: string, methods: readonly RunMethod[]): MethodStyle {
  const symbol = SYMBOLS[methods.findIndex(({ name }) => name === method) % SYMBOLS.length];
  const rank = methods.filter(({ baseline }) => !baseline).findIndex(({ name }) => name === method);
  if (rank < 0) return { colour: MODE_COLOURS.OTHER, symbol, dashes: "4 3" };
  return { colour: COLOURS[rank % COLOURS.length], symbol };
}
