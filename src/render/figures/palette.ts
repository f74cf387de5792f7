/**
 * Okabe and Ito's colours, which colour-blind readers can tell apart, and which show on light and dark
 * backgrounds.
 */
import type { Mode } from "../../record/record.js";

export const MODE_COLOURS: Record<Mode, string> = {
  LM: "#3a8fd0",
  CTX: "#009e73",
  PT: "#cc79a7",
  FT: "#e0661a",
  OTHER: "#8a8f98",
};

/** The colours of a score that supports a word, and of a score that opposes it. */
export const [FOR, AGAINST] = ["#ffb92e", "#8fa6ff"];

/** The colour scale for max P_sent from 0 to 1. It darkens steadily, so it also works in greyscale. */
export const SENTENCE_RAMP = ["#f2a72e", "#cf5684", "#585edb"];

/** The colour of a decision whose P_sent is unknown. */
export const UNPROBED_COLOUR = "#8a8f98";

const COLOURS = ["#0d7fc4", "#e0661a", "#009e73", "#cc79a7", "#d9a400", "#56b4e9", "currentColor"];
export const SYMBOLS = ["circle", "square", "triangle", "diamond", "star", "cross"] as const;

export interface RunMethod {
  name: string;
  baseline: boolean;
}

export interface MethodStyle {
  colour: string;
  symbol: (typeof SYMBOLS)[number];
  dashes?: string;
}

/**
 * Gives each method a colour and a symbol. Baselines are grey and dashed, so that they are less prominent.
 */
export function styleOf(method: string, methods: readonly RunMethod[]): MethodStyle {
  const symbol = SYMBOLS[methods.findIndex(({ name }) => name === method) % SYMBOLS.length];
  const rank = methods.filter(({ baseline }) => !baseline).findIndex(({ name }) => name === method);
  if (rank < 0) return { colour: MODE_COLOURS.OTHER, symbol, dashes: "4 3" };
  return { colour: COLOURS[rank % COLOURS.length], symbol };
}
