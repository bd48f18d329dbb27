// What every page does, signed in or not.
import { copy } from "./clipboard.js";
import { searchable } from "./markup.js";
import { phrases, toast } from "./toast.js";

document.addEventListener("submit", ({ submitter }) => {
  if (!submitter?.dataset.busy) return;
  const label = submitter.textContent;
  Object.assign(submitter, { textContent: submitter.dataset.busy, disabled: true });
  // The Back button brings the page back as it was left.
  addEventListener("pagehide", () => Object.assign(submitter, { textContent: label, disabled: false }));
});

document.addEventListener("click", ({ target }) => {
  const source = target.closest("[data-copy]")?.previousElementSibling;
  if (source) copy(source.textContent);
  if (target.closest("[data-print]")) print();
});

document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-filter]")) return;
  const wanted = searchable(target.value.trim());
  for (const row of document.querySelectorAll(".filtered > li")) row.hidden = !searchable(row.textContent).includes(wanted);
});

// A popover's backdrop lets taps through, and the one that closes a sheet must not also press Stop.
let isDismissing = false;
addEventListener("pointerdown", ({ target, pointerType }) => {
  isDismissing = pointerType === "touch" && Boolean(document.querySelector(":popover-open")) && !target.closest(":popover-open, dialog");
}, true);
addEventListener("click", (event) => {
  if (!isDismissing) return;
  isDismissing = false;
  event.preventDefault();
  event.stopPropagation();
}, true);

// With the session over, a request ends at the sign-in page, which is no part of this one.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (new URL(event.detail.xhr.responseURL).pathname !== document.body.dataset.signIn) return;
  event.preventDefault();
  location.reload();
});
document.addEventListener("htmx:sendError", () => toast(phrases.unreachable));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const isReason = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  toast(isReason ? xhr.responseText : phrases.failed);
});
