/**
 * Calls `giveUp` after so many seconds, unless the returned function is called first. Ticks are counted, since a clock would also
 * run while the process is suspended.
 */
export function startWatchdog(seconds: number, giveUp: () => void): () => void {
  const watch = setInterval(() => {
    if (--seconds > 0) return;
    clearInterval(watch);
    giveUp();
  }, 1000);
  return () => clearInterval(watch);
}
