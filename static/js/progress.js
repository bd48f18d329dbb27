// The agent's growing answer and current activity. Neither is stored, so the latest of each is
// remembered here for a thread that opens later.
import { paneOf, standIn } from "./messages.js";
import { keepingPlace } from "./scrolling.js";

const streams = new Map();
const activities = new Map();

export function showStream(frame) {
  streams.set(frame.key, frame);
  const pane = paneOf(frame.thread);
  if (!pane) return;
  keepingPlace(pane, () => {
    const bubble = standIn(pane, "streaming", frame.key);
    if (bubble && frame.text) {
      bubble.querySelector(".body").innerHTML = frame.html;
    } else {
      bubble?.remove();
      streams.delete(frame.key);
    }
  });
}

export function showActivity(frame) {
  const card = document.querySelector(`.message[data-id="${frame.key}"]`);
  const line = card?.querySelector(".activity");
  if (line) line.textContent = frame.text;
  // A card that loses its line has stopped running, and a retry must not begin with this.
  if (card && !line && frame.wasShown) activities.delete(frame.key);
  else activities.set(frame.key, { ...frame, wasShown: frame.wasShown || Boolean(line) });
}

export function showRememberedProgress() {
  streams.forEach(showStream);
  activities.forEach(showActivity);
}

/** After a lost connection, an answer that was growing may have been given up. */
export function forgetStreams() {
  for (const frame of streams.values()) showStream({ ...frame, text: "" });
}

// An open log follows the work, unless its reader has scrolled back or is selecting text.
setInterval(() => {
  for (const fold of document.querySelectorAll('[data-keep="log"][open]')) {
    const following = fold.querySelector(".log-scroller").scrollTop === 0 && getSelection().isCollapsed;
    const running = fold.closest(".card").matches(".running");
    // Once more after the run, for its last lines.
    if (following && (running || fold.wasRunning)) htmx.trigger(fold, "refresh");
    fold.wasRunning = running;
  }
}, 3000);
