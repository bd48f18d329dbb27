// Posts leave one at a time, in the order they were typed, and are tried until the server answers.
// Each carries an id of its own, so a repeat, from this page or the next, stores nothing twice.
import { call } from "./api.js";
import { on } from "./connection.js";
import { draftOf, joinDrafts, keepDraft } from "./drafts.js";
import { forget, keep, recall, recallAll } from "./storage.js";
import { toast } from "./toast.js";

const SIGNED_OUT = 401;

/** Posts are `{id, channel, thread, text, files, choice, at}`. */
export const unsent = recallAll("post:").sort((a, b) => a.at - b.at);
const listeners = [];
let sending = false;
let failures = 0;
let timer;

/** Hears "waiting", "sent" or "refused". It returns true if it has taken a refused post back. */
export const onPost = (listener) => listeners.push(listener);
const tell = (...news) => listeners.map((listener) => listener(...news)).includes(true);

export function send(draft) {
  // Not randomUUID, which a page served over plain HTTP lacks.
  const post = { ...draft, id: crypto.getRandomValues(new Uint32Array(4)).join("-"), at: Date.now() };
  keep(`post:${post.id}`, post);
  unsent.push(post);
  queueMicrotask(flush);
  return post;
}

async function flush() {
  clearTimeout(timer);
  if (sending || !unsent.length) return;
  sending = true;
  const [post] = unsent;
  const wasKept = Boolean(recall(`post:${post.id}`));
  const { status, data, refusal } = await call("POST", `channels/${post.channel}/messages/`, {
    text: post.text,
    thread: post.thread,
    client_id: post.id,
    to_agent: post.choice,
    attachments: post.files.map((file) => file.id),
  });
  sending = false;
  if (status === 0 || status === SIGNED_OUT) {
    for (const each of unsent) tell("waiting", each);
    timer = setTimeout(flush, Math.min(500 * 2 ** failures++, 10_000));
    return;
  }
  failures = 0;
  unsent.shift();
  forget(`post:${post.id}`);
  if (data) tell("sent", post, data);
  else if (!tell("refused", post, refusal) && wasKept) giveBack(post, refusal);
  flush();
}

function giveBack(post, reason) {
  keepDraft(post.channel, post.thread, joinDrafts(post, draftOf(post.channel, post.thread)));
  toast(reason);
}

on("open", flush);
addEventListener("online", flush);
document.addEventListener("DOMContentLoaded", flush);
