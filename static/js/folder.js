// The folder's dialogs, menus and uploads.
import { writeTimes } from "./times.js";
import { phrases, toast } from "./toast.js";

const OURS = ".folder-pane, .folder-dialog";

document.querySelectorAll(OURS).forEach(writeTimes);
document.addEventListener("htmx:load", ({ target }) => {
  if (!target.closest(OURS)) return;
  writeTimes(target);
  if (!target.matches(".folder-dialog")) return;
  for (const other of document.querySelectorAll(".folder-dialog[open]")) other.close();
  target.addEventListener("close", () => target.remove());
  target.showModal();
  const name = target.querySelector("#new-name");
  name?.setSelectionRange(0, name.value.replace(/(?<=.)\.[^.]*$/, "").length);
});

document.addEventListener("click", ({ target }) => {
  if (target.matches(".folder-dialog, .folder-dialog [data-close]")) target.closest("dialog").close();
  const menu = document.querySelector(".entry-menu[open]");
  if (menu && !menu.firstElementChild.contains(target)) menu.open = false;
});
document.addEventListener("keydown", ({ key }) => {
  const menu = key === "Escape" && document.querySelector(".entry-menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.firstElementChild.focus();
});

// A listing that is redrawn must not take an open menu from under its reader.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const menu = detail.requestConfig.elt.matches("[data-live]") && detail.target.querySelector(".entry-menu[open]");
  if (!menu) return;
  detail.shouldSwap = false;
  menu.addEventListener("toggle", () => htmx.trigger(document.body, "axit:files"), { once: true });
});

// A toast would lie behind the dialog.
document.addEventListener(
  "htmx:responseError",
  (event) => {
    const answers = event.target.closest(".folder-dialog")?.querySelector(".answers");
    if (!answers) return;
    event.stopPropagation();
    answers.parentElement.querySelector(":scope > .error")?.remove();
    answers.before(Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: reason(event.detail.xhr) }));
  },
  { capture: true },
);

document.addEventListener("axit:edited", ({ target, detail }) => {
  target.closest("dialog")?.close();
  htmx.trigger(document.body, "axit:files");
  if (detail.note) toast(detail.note);
});

const reason = (xhr) => (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain") ? xhr.responseText : phrases.failed);

const uploader = document.querySelector(".uploader");
if (uploader) import("./folder-uploads.js").then(({ takeUploads }) => takeUploads(uploader, reason));
