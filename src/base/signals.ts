const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls the listener when the signal fires, unless the returned function is called first. Hundreds of documents share a
 * run's signal, and its own list of listeners is searched at each change.
 */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (!listeners.has(signal)) {
    listeners.set(signal, new Set());
    signal.addEventListener("abort", () => listeners.get(signal)!.forEach((call) => call()));
  }
  listeners.get(signal)!.add(listener);
  return () => listeners.get(signal)!.delete(listener);
}
