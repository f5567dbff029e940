/**
 * Calls `onTick` with the time that this process has been awake since the last call, and returns the function that
 * stops it. A suspended laptop or a frozen container adds next to nothing, so it makes nobody look slow or silent.
 */
export function ticker(intervalMs: number, onTick: (awakeMs: number) => void): () => void {
  let last = performance.now();
  const timer = setInterval(() => {
    const now = performance.now();
    const awakeMs = Math.min(now - last, 4 * intervalMs);
    last = now;
    onTick(awakeMs);
  }, intervalMs);
  return () => clearInterval(timer);
}
