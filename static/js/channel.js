// The open channel: applies its events to the timeline and the thread.
import { Composer } from "./composer.js";
import { on, say } from "./connection.js";
import { paneOf, relateToPrevious, show, showSummary } from "./messages.js";
import { forgetStreams, showActivity, showRememberedProgress, showStream } from "./progress.js";
import { showStartOfTallCard } from "./scrolling.js";
import { markOpenRoot } from "./thread.js";
import { writeTimes } from "./times.js";

const channel = Number(document.querySelector(".app").dataset.channel);
const composers = new WeakMap();

// Everything on the screen shows the channel at least up to this sequence number.
let seen = Infinity;

const catchUp = () => say({ channel, after: seen });

/** Take in HTML that came by request. Events may have overtaken it, so ask for those again. */
function adopt() {
  writeTimes(document);
  const marks = document.querySelectorAll(".as-of");
  if (!marks.length) return;
  for (const mark of marks) {
    seen = Math.min(seen, Number(mark.value));
    mark.remove();
  }
  document.querySelectorAll(".messages > .message").forEach(relateToPrevious);
  for (const pane of document.querySelectorAll(".pane")) {
    if (composers.has(pane)) continue;
    composers.set(pane, new Composer(pane));
    showStartOfTallCard(pane);
  }
  markOpenRoot();
  showRememberedProgress();
  catchUp();
}

function onOwn(type, listener) {
  on(type, (frame) => frame.channel === channel && listener(frame));
}

onOwn("events", ({ events }) => {
  for (const { seq, thread, html, summary } of events) {
    // Out of turn: already shown, or about to come again in order.
    if (seq !== seen + 1) continue;
    seen = seq;
    const pane = paneOf(thread);
    if (pane) show(pane, html);
    if (summary) showSummary(summary);
  }
  markOpenRoot();
  showRememberedProgress();
});
onOwn("stream", showStream);
onOwn("activity", showActivity);
on("open", () => {
  forgetStreams();
  catchUp();
});

document.addEventListener("htmx:afterSwap", adopt);
adopt();
