// One's own posts, shown from the moment they are sent until the server's rendering takes over.
import { channel } from "./app.js";
import { paneOf, standIn, threadOf, words } from "./messages.js";
import { onPost, unsent } from "./outbox.js";
import { openThread } from "./thread.js";

// A request that was typed a moment ago opens its thread; one that waited for a connection does not.
const JUST_NOW_MS = 10_000;

export function showPending(pane, post) {
  const bubble = standIn(pane, "pending", post.id);
  if (bubble) {
    bubble.querySelector(".body").textContent = [post.text, ...post.files.map((file) => file.name)].join("\n").trim();
  }
  return bubble;
}

export function showUnsent(pane) {
  for (const bubble of pane.querySelectorAll(".pending")) {
    if (!standIn(pane, "pending", bubble.dataset.clientId)) bubble.remove();
  }
  for (const post of unsent) if (post.channel === channel && post.thread === threadOf(pane)) showPending(pane, post);
}

onPost((outcome, post, answer) => {
  const pane = post.channel === channel && paneOf(post.thread);
  if (!pane) return false;
  const bubble = pane.querySelector(`.pending[data-client-id="${post.id}"]`);
  if (outcome === "refused") {
    bubble?.remove();
    pane.composer.takeBack(post, answer);
    return true;
  }
  if (bubble) {
    bubble.dataset.state = outcome;
    bubble.querySelector("small").textContent = words[outcome];
  }
  const isFreshRequest = answer?.addressed && !post.thread && Date.now() - post.at < JUST_NOW_MS;
  if (isFreshRequest) openThread(answer.id);
  return false;
});
