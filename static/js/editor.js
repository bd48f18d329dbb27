// Editing a message where it stands.
import { call, callOrToast } from "./api.js";
import { channel, hasKeyboard } from "./app.js";
import { fitHeight, isComposing, isSubmitKey, showError } from "./fields.js";
import { fromTemplate } from "./markup.js";

export const pathOf = (message) => `channels/${channel}/messages/${message.dataset.id}/`;

export async function edit(message) {
  const stored = await callOrToast("GET", pathOf(message));
  if (!stored || message.querySelector(".editor")) return;
  const form = fromTemplate("editor");
  const field = form.elements.text;

  function close() {
    form.remove();
    if (hasKeyboard) message.closest(".pane").composer.field.focus();
  }

  async function save(event) {
    event.preventDefault();
    const { refusal } = await call("PATCH", pathOf(message), { text: field.value });
    if (refusal) showError(form, refusal);
    else close();
  }

  form.addEventListener("submit", save);
  form.addEventListener("reset", close);
  field.addEventListener("input", () => fitHeight(field));
  field.addEventListener("keydown", (event) => {
    if (isSubmitKey(event)) save(event);
    if (event.key === "Escape" && !isComposing(event)) {
      event.preventDefault();
      close();
    }
  });
  message.querySelector(".body").after(form);
  field.value = stored.text;
  fitHeight(field);
  field.focus();
}
