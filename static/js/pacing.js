/** Runs `work` at once, and after that at most once per interval. The last call is never lost. */
export function paced(work, milliseconds) {
  let resting = false;
  let wanted = false;
  return async function run() {
    wanted = resting;
    if (resting) return;
    resting = true;
    try {
      await work();
    } finally {
      setTimeout(() => {
        resting = false;
        if (wanted) run();
      }, milliseconds);
    }
  };
}
