/** What outlasts a reload, and goes with the tab. A sandboxed frame, as in a notebook, has none. */
export const tabStorage = ((): Storage | undefined => {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
})();
