import { useLayoutEffect, useReducer } from "preact/hooks";

/** A base class for state that lives outside any component and changes as replies arrive. */
export class ObservableState extends EventTarget {
  protected changed(): void {
    this.dispatchEvent(new Event("change"));
  }
}

/** Renders the component again whenever `event` fires. */
export function useChanges(state: ObservableState | undefined, event = "change"): void {
  const [, count] = useReducer((changes: number) => changes + 1, 0);
  useLayoutEffect(() => {
    const redraw = (): void => count(undefined);
    state?.addEventListener(event, redraw);
    return () => state?.removeEventListener(event, redraw);
  }, [state]);
}
