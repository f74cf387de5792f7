/** Where a report can only name the option that gives something, the live page has a button for it. */
import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Choice } from "./choice.js";

/** Some of the library's options. */
export interface AnalysisRequest {
  methods?: [string];
  decisions?: number[] | "all";
  evaluate?: true;
  fusion?: true;
  cite?: true;
  probing?: true;
}

export const EVERY_WORD: AnalysisRequest = { methods: ["direct-gradients"], decisions: "all" };
export const PROBING: AnalysisRequest = { probing: true };

export interface Asker {
  ask(question: AnalysisRequest): void;
  /** Whether its answer is on the way. */
  awaits(question: AnalysisRequest): boolean;
}

/** Absent in a report. */
export const AskerContext = createContext<Asker | undefined>(undefined);

export function decisionsOf({ tokens: [first, end] }: Choice): number[] {
  return Array.from({ length: end - first }, (_, i) => first + i);
}

/** `children` is what a report shows instead. */
export function AskFor(props: {
  question: AnalysisRequest;
  label: string;
  children?: ComponentChildren;
}): JSX.Element {
  const asker = useContext(AskerContext);
  if (!asker) return <>{props.children}</>;
  const awaited = asker.awaits(props.question);
  return (
    <p class="offer">
      <button aria-disabled={awaited} onClick={() => awaited || asker.ask(props.question)}>
        {props.label}
      </button>
    </p>
  );
}
