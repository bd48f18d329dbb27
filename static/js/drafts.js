// A draft is `{text, files, choice}`, kept for each channel and thread.
import { forget, keep, recall } from "./storage.js";

const keyOf = (channel, thread) => `draft:${channel}:${thread ?? ""}`;

export const draftOf = (channel, thread) => recall(keyOf(channel, thread)) ?? { text: "", files: [], choice: null };

export function keepDraft(channel, thread, draft) {
  if (draft.text || draft.files.length) keep(keyOf(channel, thread), draft);
  else forget(keyOf(channel, thread));
}

/** An earlier draft, or a refused post, goes back in front of whatever has been typed since. */
export function joinDrafts(earlier, later) {
  return {
    text: [earlier.text, later.text].filter(Boolean).join("\n"),
    files: [...earlier.files, ...later.files],
    choice: earlier.choice,
  };
}
