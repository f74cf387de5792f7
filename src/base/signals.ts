const followers = new WeakMap<AbortSignal, { listeners: Set<() => void>; tell: () => void }>();

/**
 * Calls the listener when the signal fires, unless the returned function is called first. Hundreds of documents share a
 * run's signal, and its own list of listeners is searched at each change. So it gets only one, while any is wanted.
 */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (!followers.has(signal)) {
    const listeners = new Set<() => void>();
    followers.set(signal, { listeners, tell: () => listeners.forEach((call) => call()) });
  }
  const { listeners, tell } = followers.get(signal)!;
  if (listeners.size === 0) signal.addEventListener("abort", tell);
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) signal.removeEventListener("abort", tell);
  };
}
