import { phrases, toast } from "./toast.js";

/** Not navigator.clipboard, which a page served over plain HTTP lacks. Call it within a click. */
export function copy(text) {
  const focused = document.activeElement;
  const field = Object.assign(document.createElement("textarea"), { value: text, readOnly: true, className: "offstage" });
  (focused.closest("dialog") ?? document.body).append(field);
  field.select();
  const done = document.execCommand("copy");
  field.remove();
  focused.focus({ preventScroll: true });
  toast(done ? phrases.copied : phrases.failed);
}
