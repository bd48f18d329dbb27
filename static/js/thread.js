// The thread panel, and the address that goes with it.
const panel = document.getElementById("thread");
const timeline = document.getElementById("timeline");

const openRoot = () => panel.querySelector(".pane")?.dataset.thread;

export function markOpenRoot() {
  timeline.querySelector(".message.open")?.classList.remove("open");
  timeline.querySelector(`.message[data-id="${openRoot()}"]`)?.classList.add("open");
}

async function load(url) {
  if (url === timeline.dataset.url) {
    htmx.trigger(panel, "htmx:abort");
    panel.replaceChildren();
  } else {
    // htmx reports a failure as an event, which becomes a toast.
    await htmx.ajax("GET", url, { source: panel, target: panel, swap: "innerHTML settle:0ms" }).catch(() => {});
  }
  markOpenRoot();
}

function go(url) {
  if (url !== location.pathname) history.pushState(null, "", url + location.search);
  return load(url);
}

export const openThread = (rootId) => go(`${timeline.dataset.url}threads/${rootId}/`);

function closeThread() {
  const opener = timeline.querySelector(`.summary[data-root="${openRoot()}"]`);
  go(timeline.dataset.url);
  opener?.focus({ preventScroll: true });
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest(".summary, [data-close-thread]");
  if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  if (!link.dataset.root) return closeThread();
  await openThread(link.dataset.root);
  // On a phone, focusing the composer would cover the thread with the keyboard.
  panel.querySelector(matchMedia("(pointer: coarse)").matches ? ".close" : "textarea")?.focus();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing && openRoot()) closeThread();
});

addEventListener("popstate", () => load(location.pathname));
