// A draft is `{text, files, choice}`, kept for each channel and thread.
import { forget, keep, recall } from "./storage.js";

const keyOf = (channel, thread) => `draft:${channel}:${thread ?? ""}`;

export const draftOf = (channel, thread) => recall(keyOf(channel, thread)) ?? { text: "", files: [], choice: null };

export function keepDraft(channel, thread, draft) {
  if (draft.text || draft.files.length) keep(keyOf(channel, thread), draft);
  else forget(keyOf(channel, thread));
}

/** A refused post goes back in front of whatever has been typed since. */
export function withRefused(post, draft) {
  return {
    text: [post.text, draft.text].filter(Boolean).join("\n"),
    files: [...post.files, ...draft.files],
    choice: post.choice,
  };
}
