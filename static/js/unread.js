// Unread counts: the server's, less whatever is being read on this page right now.
import { call } from "./api.js";
import { channel as openChannel, me } from "./app.js";
import { on } from "./connection.js";
import { paced } from "./pacing.js";

const byChannel = (entries) => new Map(entries.map((entry) => [entry.channel, entry]));
const listeners = [];
let entries = byChannel(JSON.parse(document.getElementById("unread").textContent));

/** In the open channel, the threads whose end is in view; null stands for the timeline. */
export const watched = new Set();
const isWatched = (channel, thread) => channel === openChannel && watched.has(thread);

export const onUnread = (listener) => listeners.push(listener);
export const announceUnread = () => listeners.forEach((listener) => listener());

export function unreadIn(channel) {
  const entry = entries.get(channel);
  if (!entry) return { count: 0, threads: new Map() };
  const replies = Object.entries(entry.threads).map(([root, count]) => [Number(root), count]);
  const threads = new Map(replies.filter(([root]) => !isWatched(channel, root)));
  const messages = isWatched(channel, null) || (entry.muted && !entry.mentioned) ? 0 : entry.messages;
  return {
    count: [...threads.values()].reduce((sum, count) => sum + count, messages),
    isForMe: threads.size > 0 || (messages > 0 && entry.mentioned),
    firstSeq: entry.messages ? entry.read_seq + 1 : null,
    threads,
  };
}

/** So that a count does not flash up between reading and the server's word on it. */
export function noteRead(thread) {
  const entry = entries.get(openChannel);
  if (entry && thread) delete entry.threads[thread];
  else if (entry) entry.messages = 0;
}

const refresh = paced(async () => {
  const { data } = await call("GET", "unread/");
  if (!data) return;
  entries = byChannel(data.results);
  announceUnread();
  document.body.dispatchEvent(new Event("axit:unread"));
}, 1000);

on("events", ({ channel, events }) => {
  const counts = ({ type, thread, author }) =>
    type === "message.deleted" ||
    (type === "message.posted" && (author === me || entries.has(channel)) && !isWatched(channel, thread));
  if (events.some(counts)) refresh();
});
on("unread", refresh);
// This frame also follows every gap.
on("channels", refresh);
