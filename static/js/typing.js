// Who is typing. A mark that is not renewed fades by itself.
import { channel, me } from "./app.js";
import { on, say } from "./connection.js";
import { panes, threadOf, words } from "./messages.js";

const RENEW_MS = 3000;
const LASTS_MS = 5500;

const names = new Intl.ListFormat(document.documentElement.lang);
const typists = new Map();
let saidAt = -Infinity;

export function sayTyping(thread) {
  if (performance.now() - saidAt < RENEW_MS) return;
  saidAt = performance.now();
  say({ typing: channel, thread });
}

function draw() {
  for (const pane of panes()) {
    const here = [...typists.values()].filter((each) => each.thread === threadOf(pane)).map((each) => each.name);
    const sentence = here.length > 1 ? words.severalTyping : words.typing;
    pane.querySelector(".typing").textContent = here.length ? sentence.replace("{names}", () => names.format(here)) : "";
  }
}

function stop(member) {
  clearTimeout(typists.get(member)?.timer);
  if (typists.delete(member)) draw();
}

on("typing", ({ channel: where, thread, key: member, name }) => {
  if (where !== channel || member === me) return;
  stop(member);
  typists.set(member, { thread, name, timer: setTimeout(stop, LASTS_MS, member) });
  draw();
});

on("events", ({ events }) => {
  for (const { type, author } of events) if (type === "message.posted") stop(author);
});
