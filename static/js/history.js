// Endless history, in both directions, and jumps within it.
import { workspace } from "./app.js";
import { fromTemplate, parseAll } from "./markup.js";
import { arrange, messagesIn, personalise, seqOf, threadOf } from "./messages.js";
import { isAtEnd, keepingPlace, scrollerOf, scrollToEnd } from "./scrolling.js";
import { phrases, toast } from "./toast.js";

const AHEAD = "300px 0px";
const MAX_KEPT = 400;

async function fetchStretch(pane, query) {
  const thread = threadOf(pane) ? `threads/${threadOf(pane)}/` : "";
  const url = `${document.getElementById("timeline").dataset.url}${thread}history/?workspace=${workspace}&${query}`;
  const response = await fetch(url).catch(() => null);
  if (response?.ok && !response.redirected) return parseAll(await response.text());
  toast(response ? phrases.failed : phrases.unreachable);
}

function settle(pane, elements) {
  elements.filter((each) => each.matches(".message")).forEach(personalise);
  arrange(pane);
}

const announce = (pane) => pane.dispatchEvent(new Event("history", { bubbles: true }));

async function extend(pane, button) {
  if (button.ariaBusy) return;
  button.ariaBusy = true;
  const elements = await fetchStretch(pane, button.value);
  button.ariaBusy = null;
  if (!elements || !button.isConnected) return;
  keepingPlace(pane, () => {
    button.replaceWith(...elements);
    settle(pane, elements);
  });
  announce(pane);
}

async function replaceAll(pane, query) {
  const elements = await fetchStretch(pane, query);
  if (!elements) return;
  pane.querySelector(".messages").replaceChildren(...elements);
  settle(pane, elements);
  announce(pane);
}

/** Load more whenever either end of what is loaded comes near. */
export function watchEnds(pane) {
  pane.ends ??= new IntersectionObserver(
    (sightings) => sightings.filter((each) => each.isIntersecting).forEach((each) => extend(pane, each.target)),
    { root: scrollerOf(pane), rootMargin: AHEAD },
  );
  pane.ends.disconnect();
  for (const button of pane.querySelectorAll(".earlier, .later")) pane.ends.observe(button);
}

/** A page that is open all day lets go of what has long scrolled away. */
export function shedOldest(pane) {
  const loaded = messagesIn(pane);
  if (loaded.length <= MAX_KEPT || !isAtEnd(pane) || pane.querySelector(".editor")) return;
  const oldestKept = loaded.at(-MAX_KEPT / 2);
  while (oldestKept.previousSibling) oldestKept.previousSibling.remove();
  oldestKept.before(Object.assign(fromTemplate("earlier"), { value: `before=${seqOf(oldestKept)}` }));
  watchEnds(pane);
}

export async function jumpToNewest(pane) {
  if (pane.querySelector(".later")) await replaceAll(pane, "");
  scrollToEnd(pane);
}

export async function jumpTo(pane, seq) {
  const loaded = messagesIn(pane);
  if (pane.querySelector(".earlier") && seq < seqOf(loaded[0])) await replaceAll(pane, `at=${seq}`);
  const message = messagesIn(pane).find((each) => seqOf(each) >= seq);
  message?.scrollIntoView({ block: message.offsetHeight > scrollerOf(pane).clientHeight ? "start" : "center" });
  return message;
}

document.addEventListener("click", ({ target }) => {
  const pane = target.closest(".pane");
  if (target.closest(".earlier, .later")) extend(pane, target.closest("button"));
  if (target.closest(".to-newest")) jumpToNewest(pane);
});
