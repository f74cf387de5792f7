import { useLayoutEffect, useReducer } from "preact/hooks";

/** State that changes as replies come, outside any component. */
export class Watched extends EventTarget {
  protected changed(): void {
    this.dispatchEvent(new Event("change"));
  }
}

/** Draws the component again whenever `event` fires. */
export function useChanges(state: Watched | undefined, event = "change"): void {
  const [, count] = useReducer((changes: number) => changes + 1, 0);
  useLayoutEffect(() => {
    const redraw = (): void => count(undefined);
    state?.addEventListener(event, redraw);
    return () => state?.removeEventListener(event, redraw);
  }, [state]);
}
