// The open channel: applies its events to the timeline and the thread.
import { channel } from "./app.js";
import { Composer } from "./composer.js";
import { on, onGap, say } from "./connection.js";
import { jumpTo, shedOldest, watchEnds } from "./history.js";
import "./lightbox.js";
import "./menu.js";
import { arrange, messagesIn, paneOf, panes, personalise, seqOf, show, showSummary } from "./messages.js";
import { showUnsent } from "./pending.js";
import { forgetStreams, showActivity, showRememberedProgress, showStream } from "./progress.js";
import { noticeView } from "./reading.js";
import { keepingPlace, showStartOfTallCard } from "./scrolling.js";
import { markOpenRoot } from "./thread.js";
import { writeTimes } from "./times.js";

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
  for (const pane of panes()) {
    if (!pane.composer) open(pane);
    showUnsent(pane);
    watchEnds(pane);
  }
  afterChange();
  catchUp();
}

function open(pane) {
  pane.querySelectorAll(".message").forEach(personalise);
  arrange(pane);
  pane.composer = new Composer(pane);
  const at = Number(new URLSearchParams(location.search).get("at"));
  if (!at || pane !== panes().at(-1)) return showStartOfTallCard(pane);
  jumpTo(pane, at).then((message) => message?.classList.toggle("linked", seqOf(message) === at));
}

function afterChange() {
  markOpenRoot();
  showRememberedProgress();
  noticeView();
}

function apply({ seq, thread, html, summary, root, to_agent }) {
  // Out of turn: already shown, or about to come again in order.
  if (seq !== seen + 1) return;
  seen = seq;
  show(thread, html);
  if (!thread) return;
  if (root) show(null, root);
  showSummary(summary);
  paneOf(thread)?.composer.setDefault(to_agent);
}

function onOwn(type, listener) {
  on(type, (frame) => frame.channel === channel && listener(frame));
}

onOwn("events", ({ events }) => {
  const [timeline, thread] = panes();
  const last = thread && messagesIn(thread).at(-1);
  const change = () => {
    events.forEach(apply);
    panes().forEach(shedOldest);
    panes().forEach(arrange);
  };
  keepingPlace(timeline, thread ? () => keepingPlace(thread, change) : change);
  if (thread && last !== messagesIn(thread).at(-1)) showStartOfTallCard(thread);
  afterChange();
});
onOwn("stream", showStream);
onOwn("activity", showActivity);
onGap(() => {
  forgetStreams();
  catchUp();
});

on("channels", ({ versions }) => {
  const heading = document.getElementById("heading");
  if (channel in versions && versions[channel] !== Number(heading.dataset.version)) htmx.trigger(heading, "refresh");
});

let { title } = document.getElementById("heading").dataset;
document.addEventListener("htmx:afterSwap", () => {
  const renamed = document.getElementById("heading").dataset.title;
  document.title = document.title.replace(title, () => renamed);
  title = renamed;
  adopt();
});
document.addEventListener("history", adopt);
document.addEventListener("threadclosed", noticeView);
adopt();
