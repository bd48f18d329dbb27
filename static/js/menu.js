// What can be done to a message, from its toolbar and its menus.
import { callOrToast } from "./api.js";
import { isAdmin, me } from "./app.js";
import { copy } from "./clipboard.js";
import { edit, pathOf } from "./editor.js";
import { enterThread } from "./thread.js";

const MARGIN = 8;

const [menu, emojis, confirmation] = ["message-menu", "emoji-menu", "confirm-delete"].map((id) => document.getElementById(id));

// The message that the open menu is about, and the button that opened it.
let subject;
let opener;

function open(popover) {
  const anchor = opener.getBoundingClientRect();
  subject.classList.add("chosen");
  opener.focus({ preventScroll: true });
  popover.showPopover();
  const fitsBelow = anchor.bottom + popover.offsetHeight + MARGIN < innerHeight;
  const top = fitsBelow ? anchor.bottom + 4 : anchor.top - popover.offsetHeight - 4;
  const left = opener.closest(".toolbar") ? anchor.right - popover.offsetWidth : anchor.left;
  popover.style.setProperty("--top", `${Math.max(MARGIN, top)}px`);
  popover.style.setProperty("--left", `${Math.max(MARGIN, left)}px`);
  popover.querySelector("button").focus();
}

function offered({ dataset }) {
  const isWritable = document.getElementById("heading").dataset.archived === "false";
  const [isMine, isText] = [Number(dataset.author) === me, dataset.kind === "text"];
  return {
    react: isWritable,
    pick: isWritable,
    reply: Boolean(subject.closest("#timeline")),
    pin: isWritable && dataset.pinned === "false",
    unpin: isWritable && dataset.pinned === "true",
    edit: isWritable && isText && isMine,
    remove: isText && (isMine || isAdmin),
  };
}

const setReaction = (message, emoji, present) =>
  callOrToast(present ? "PUT" : "DELETE", `${pathOf(message)}reactions/${encodeURIComponent(emoji)}/`);

const actions = {
  more() {
    const allowed = offered(subject);
    for (const button of menu.querySelectorAll("[data-do]")) button.hidden = allowed[button.dataset.do] === false;
    open(menu);
  },
  pick: () => open(emojis),
  react: (button) => setReaction(subject, button.textContent, true),
  reply: () => enterThread(subject.dataset.id),
  copyLink: () => copy(`${location.origin}/messages/${subject.dataset.id}/`),
  copyText: () => copy(subject.querySelector(".body").innerText.trim()),
  pin: () => callOrToast("PUT", `${pathOf(subject)}pin/`),
  unpin: () => callOrToast("DELETE", `${pathOf(subject)}pin/`),
  edit: () => edit(subject),
  remove() {
    confirmation.returnValue = "";
    confirmation.showModal();
  },
};

document.addEventListener("click", ({ target }) => {
  const message = target.closest(".message");
  const reaction = target.closest(".reaction");
  if (reaction) return setReaction(message, reaction.name, reaction.ariaPressed !== "true");
  const button = target.closest("[data-do]");
  if (!button) return;
  if (message) [subject, opener] = [message, button];
  else button.closest("[popover]").hidePopover();
  actions[button.dataset.do](button);
});

for (const popover of [menu, emojis]) {
  popover.addEventListener("beforetoggle", ({ newState }) => {
    if (newState === "closed") document.querySelector(".message.chosen")?.classList.remove("chosen");
  });
}

emojis.querySelector("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const emoji = event.target.elements.emoji.value.trim();
  if (!emoji || !(await setReaction(subject, emoji, true))) return;
  event.target.reset();
  emojis.hidePopover();
});

confirmation.addEventListener("close", () => {
  if (confirmation.returnValue === "yes") callOrToast("DELETE", pathOf(subject));
});

// The arrow keys walk through the messages; Tab then reaches the toolbar of that one.
document.addEventListener("keydown", (event) => {
  const direction = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
  const from = event.target.matches(".message, .toolbar *, .floating .choice") && event.target.closest(".message, .choice");
  if (!direction || !from) return;
  let to = from[direction];
  while (to?.hidden) to = to[direction];
  event.preventDefault();
  to?.focus();
});
