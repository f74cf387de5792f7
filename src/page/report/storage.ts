/**
 * Storage that survives a reload and is cleared with the tab. It is undefined in a sandboxed frame, as in a
 * notebook.
 */
export const tabStorage = ((): Storage | undefined => {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
})();
