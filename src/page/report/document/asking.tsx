/**
 * Lets a view request a missing result. A report can only name the option that adds the result, but the live
 * page shows a button.
 */
import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Choice } from "./choice.js";

/** The subset of the library's options that the page can request. */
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

export interface Requester {
  ask(request: AnalysisRequest): void;
  /** Returns whether the request is still pending. */
  awaits(request: AnalysisRequest): boolean;
}

/** The context's value is undefined in an offline report. */
export const RequesterContext = createContext<Requester | undefined>(undefined);

export function decisionsOf({ tokens: [first, end] }: Choice): number[] {
  return Array.from({ length: end - first }, (_, i) => first + i);
}

/** Shows a button that sends the request. An offline report shows `children` instead. */
export function RequestButton(props: {
  request: AnalysisRequest;
  label: string;
  children?: ComponentChildren;
}): JSX.Element {
  const requester = useContext(RequesterContext);
  if (!requester) return <>{props.children}</>;
  const pending = requester.awaits(props.request);
  return (
    <p class="offer">
      <button aria-disabled={pending} onClick={() => pending || requester.ask(props.request)}>
        {props.label}
      </button>
    </p>
  );
}
