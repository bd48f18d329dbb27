// What every page does, signed in or not.
import { phrases, toast } from "./toast.js";

document.addEventListener("submit", ({ submitter }) => {
  if (!submitter?.dataset.busy) return;
  const label = submitter.textContent;
  Object.assign(submitter, { textContent: submitter.dataset.busy, disabled: true });
  // The Back button brings the page back as it was left.
  addEventListener("pagehide", () => Object.assign(submitter, { textContent: label, disabled: false }));
});

document.addEventListener("click", async ({ target }) => {
  const code = target.closest("[data-copy]")?.previousElementSibling;
  if (!code) return;
  getSelection().selectAllChildren(code);
  // Over plain HTTP there is no clipboard, and the selection has to do.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(code.textContent);
  toast(phrases.copied);
});

document.addEventListener("htmx:sendError", () => toast(phrases.unreachable));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const isReason = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  toast(isReason ? xhr.responseText : phrases.failed);
});
