/** Calls `act` at once, and then no more often than the pause allows. No call is lost: a late one stands for all before it. */
export function throttled(act: () => void, pauseMs: () => number): () => void {
  let isPaused = false;
  let isOwed = false;
  return function call() {
    isOwed = isPaused;
    if (isPaused) return;
    isPaused = true;
    act();
    setTimeout(() => {
      isPaused = false;
      if (isOwed) call();
    }, pauseMs()).unref();
  };
}
