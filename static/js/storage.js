// What outlives the page: drafts, and messages that are still to be sent.
import { me } from "./app.js";

const prefix = `axit:${me}:`;

export const recall = (key) => JSON.parse(localStorage.getItem(prefix + key));

export function keep(key, value) {
  try {
    localStorage.setItem(prefix + key, JSON.stringify(value));
  } catch {
    // With the browser's storage full, the page itself still holds the text.
  }
}

export const forget = (key) => localStorage.removeItem(prefix + key);

export function recallAll(kind) {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix + kind));
  return keys.map((key) => recall(key.slice(prefix.length)));
}

// The next person at a shared computer finds nothing.
document.addEventListener("submit", ({ target }) => {
  if (target.getAttribute("action") !== document.querySelector(".app").dataset.signOut) return;
  for (const key of Object.keys(localStorage)) if (key.startsWith("axit:")) localStorage.removeItem(key);
});
