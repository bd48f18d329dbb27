// What the composer and the editor share.
import { hasKeyboard } from "./app.js";

// Safari ends a composition before its keydown, and marks that only by the key code.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

export const isSubmitKey = (event) => event.key === "Enter" && hasKeyboard && !event.shiftKey && !isComposing(event);

/** A syllable that is still being composed would come back after the field has been rewritten. */
export function endComposition(field) {
  field.blur();
  field.focus();
}

export function fitHeight(field) {
  field.style.height = "auto";
  if (field.value) field.style.height = `${field.scrollHeight + field.offsetHeight - field.clientHeight}px`;
}

export function showError(form, reason) {
  Object.assign(form.querySelector(".error"), { textContent: reason ?? "", hidden: !reason });
}
