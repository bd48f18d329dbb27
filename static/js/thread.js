// The thread panel, and the address that goes with it.
import { hasKeyboard } from "./app.js";

const panel = document.getElementById("thread");
const timeline = document.getElementById("timeline");

const openRoot = () => panel.querySelector(".pane")?.dataset.thread;
const openedMessage = () => timeline.querySelector(`.message[data-id="${openRoot()}"]`);

export function markOpenRoot() {
  timeline.querySelector(".message.open")?.classList.remove("open");
  openedMessage()?.classList.add("open");
}

async function load(url) {
  if (url === timeline.dataset.url) {
    htmx.trigger(panel, "htmx:abort");
    panel.replaceChildren();
    document.dispatchEvent(new Event("threadclosed"));
  } else {
    // htmx reports a failure as an event, which becomes a toast.
    await htmx.ajax("GET", url, { source: panel, target: panel }).catch(() => {});
  }
  markOpenRoot();
}

function go(url) {
  const query = new URLSearchParams(location.search);
  query.delete("at");
  if (url !== location.pathname) history.pushState(null, "", url + `?${query}`.replace(/\?$/, ""));
  return load(url);
}

export const openThread = (rootId) => go(`${timeline.dataset.url}threads/${rootId}/`);

export async function enterThread(rootId) {
  await openThread(rootId);
  // On a phone, focusing the composer would cover the thread with the keyboard.
  panel.querySelector(hasKeyboard ? ".composer textarea" : ".close")?.focus();
}

function closeThread() {
  const opener = openedMessage();
  go(timeline.dataset.url);
  if (hasKeyboard) opener?.focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest(".summary, [data-close-thread]");
  if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  if (link.dataset.root) enterThread(link.dataset.root);
  else closeThread();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing || event.defaultPrevented) return;
  if (openRoot() && !document.querySelector(":popover-open, dialog[open]")) closeThread();
});

addEventListener("popstate", () => load(location.pathname));
