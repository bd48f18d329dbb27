// What the reader has seen: tells the server, and points the way to what they have not.
import { call } from "./api.js";
import { channel, isAttentive, me, onAttention } from "./app.js";
import { on, say } from "./connection.js";
import { jumpTo } from "./history.js";
import { messagesIn, paneOf, panes, seqOf, threadOf, words } from "./messages.js";
import { paced } from "./pacing.js";
import { inView, scrollerOf } from "./scrolling.js";
import { openThread } from "./thread.js";
import { announceUnread, noteRead, onUnread, unreadIn, watched } from "./unread.js";

const RENEW_LOOK_MS = 20_000;

const timeline = paneOf(null);
const toFirstUnread = document.getElementById("to-first-unread");
const toUnreadThread = document.getElementById("to-unread-thread");

// The line stays where reading stopped for as long as the page is open.
let lineSeq = unreadIn(channel).firstSeq;
let lineWasSeen = !lineSeq;
timeline.readUpTo = lineSeq ? lineSeq - 1 : seqOf(messagesIn(timeline).at(-1) ?? { dataset: { seq: 0 } });

const report = paced(async () => {
  for (const pane of panes()) {
    const seq = pane.seenUpTo;
    if (!(seq > (pane.readUpTo ?? 0))) continue;
    const { data } = await call("POST", `channels/${channel}/read/`, { seq, thread: threadOf(pane) });
    if (data) pane.readUpTo = seq;
  }
}, 700);

/** Call it whenever messages, or the view of them, may have changed. */
export function noticeView() {
  const before = [...watched].join("|") + watched.size;
  watched.clear();
  for (const pane of panes()) {
    const [visible, last] = [inView(pane), messagesIn(pane).at(-1)];
    const seesEnd = pane.offsetParent && visible.at(-1) === last && !pane.querySelector(".later");
    const isFar = pane.querySelector(".later") || -scrollerOf(pane).scrollTop > scrollerOf(pane).clientHeight;
    pane.querySelector(".to-newest").hidden = Boolean(seesEnd) || !(isFar || seqOf(last ?? pane) > pane.readUpTo);
    if (!isAttentive()) continue;
    if (visible.length) pane.seenUpTo = Math.max(pane.seenUpTo ?? 0, seqOf(visible.at(-1)));
    if (!seesEnd) continue;
    watched.add(threadOf(pane));
    noteRead(threadOf(pane));
  }
  drawLine();
  report();
  if (before !== [...watched].join("|") + watched.size) announceUnread();
  else showUnreadThreads();
}

function drawLine() {
  const messages = messagesIn(timeline);
  if (!isAttentive() && !messages.some((each) => seqOf(each) > timeline.readUpTo && each.dataset.new)) {
    const missed = messages.find((each) => seqOf(each) > timeline.readUpTo && Number(each.dataset.author) !== me);
    if (missed) [lineSeq, lineWasSeen] = [seqOf(missed), false];
  }
  const first = lineSeq ? messages.find((each) => seqOf(each) >= lineSeq) : null;
  const isLoaded = first && !(first === messages[0] && timeline.querySelector(".earlier"));
  const drawn = timeline.querySelector("[data-new]");
  if (drawn && drawn !== first) {
    delete drawn.dataset.new;
    drawn.querySelector(".new-line").remove();
  }
  if (isLoaded && drawn !== first) {
    first.dataset.new = true;
    const line = Object.assign(document.createElement("span"), { className: "new-line", textContent: words.new });
    line.dataset.local = "";
    first.append(line);
  }
  lineWasSeen ||= !first || (isLoaded && isAttentive() && inView(timeline).includes(first));
  toFirstUnread.hidden = lineWasSeen || (isLoaded && first.getBoundingClientRect().top > 0);
}

function showUnreadThreads() {
  const { threads } = unreadIn(channel);
  for (const summary of timeline.querySelectorAll(".summary")) {
    const count = threads.get(Number(summary.dataset.root));
    if (count) summary.dataset.unread = count;
    else delete summary.dataset.unread;
  }
  toUnreadThread.hidden = !threads.size;
  toUnreadThread.querySelector("b").textContent = [...threads.values()].reduce((sum, count) => sum + count, 0);
}

const sayWhetherLooking = () => say({ looking: isAttentive() ? channel : null });

toFirstUnread.addEventListener("click", () => jumpTo(timeline, lineSeq));
toUnreadThread.addEventListener("click", () => openThread([...unreadIn(channel).threads.keys()][0]));
document.addEventListener("scroll", paced(noticeView, 150), true);
addEventListener("resize", paced(noticeView, 150));
onUnread(showUnreadThreads);
onAttention(noticeView);
onAttention(sayWhetherLooking);
on("open", noticeView);
on("open", sayWhetherLooking);
setInterval(() => isAttentive() && sayWhetherLooking(), RENEW_LOOK_MS);
