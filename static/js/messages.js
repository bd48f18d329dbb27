// Keeps the messages of a pane, the timeline or a thread, in order and up to date.
import { fromTemplate, parse } from "./markup.js";
import { keepingPlace, showStartOfTallCard } from "./scrolling.js";
import { dayOf, writeTimes } from "./times.js";

const SAME_BREATH_MS = 5 * 60_000;

export const paneOf = (thread) => document.querySelector(`.pane[data-thread="${thread ?? ""}"]`);

const seqOf = (message) => Number(message.dataset.seq);
const momentOf = (message) => new Date(message.querySelector("header time").dateTime);
const sentAs = ({ author, clientId }) =>
  `[data-author="${author}"][data-client-id="${CSS.escape(clientId)}"]`;

/** Show the server's rendering of a message, whether it is new or already there. */
export function show(pane, html) {
  const message = parse(html);
  const list = pane.querySelector(".messages");
  const shown = list.querySelector(`[data-id="${message.dataset.id}"]`);
  writeTimes(message);
  keepingPlace(pane, () => {
    pane.querySelector(`.arriving > ${sentAs(message.dataset)}`)?.remove();
    if (shown) replace(shown, message);
    else insert(list, message);
    if (!message.isConnected) return;
    htmx.process(message);
    [message, message.nextElementSibling].forEach(relateToPrevious);
  });
  if (!shown) showStartOfTallCard(pane);
}

function insert(list, message) {
  const next = [...list.querySelectorAll(".message")].find((each) => seqOf(each) > seqOf(message));
  const isInUnloadedHistory = next?.previousElementSibling?.matches(".earlier");
  if (!isInUnloadedHistory) list.insertBefore(message, next ?? null);
}

/** What the reader opened, scrolled or focused outlives the update. */
function replace(shown, message) {
  const focused = document.activeElement;
  const scrolled = [...shown.querySelectorAll(".log-scroller")].map((each) => [each, each.scrollTop]);
  for (const kept of shown.querySelectorAll("[data-keep]")) {
    message.querySelector(`[data-keep="${kept.dataset.keep}"]`)?.replaceWith(kept);
  }
  for (const fold of shown.querySelectorAll("[data-fold][open]")) {
    message.querySelector(`[data-fold="${fold.dataset.fold}"]`)?.setAttribute("open", "");
  }
  const controls = (within) => [...within.querySelectorAll("a, button, summary")];
  const twin = shown.contains(focused) && controls(message).find((each) => each.isEqualNode(focused));
  message.classList.toggle("open", shown.classList.contains("open"));
  shown.replaceWith(message);
  for (const [element, top] of scrolled) element.scrollTop = top;
  (twin || focused).focus({ preventScroll: true });
}

/** Start a new day, or join a run of messages by one author. */
export function relateToPrevious(message) {
  if (!message?.matches(".message")) return;
  let previous = message.previousElementSibling;
  while (previous && !previous.matches(".message")) previous = previous.previousElementSibling;
  const above = previous ?? message.closest(".pane").querySelector(".root .message");
  const day = dayOf(momentOf(message));
  const sameDay = above && dayOf(momentOf(above)) === day;
  if (sameDay) delete message.dataset.day;
  else message.dataset.day = day;
  const follows =
    previous &&
    sameDay &&
    previous.dataset.author === message.dataset.author &&
    previous.dataset.addressed === message.dataset.addressed &&
    !(message.dataset.addressed === "true" && message.querySelector(".summary")) &&
    momentOf(message) - momentOf(previous) < SAME_BREATH_MS;
  message.classList.toggle("follows", Boolean(follows));
}

export function showSummary(html) {
  const summary = parse(html);
  const shown = paneOf(null).querySelector(`.summary[data-root="${summary.dataset.root}"]`);
  if (!shown) return;
  const wasFocused = shown === document.activeElement;
  shown.replaceWith(summary);
  if (wasFocused) summary.focus({ preventScroll: true });
}

/** The stand-in for a message that is on its way; null once the message itself is there. */
export function standIn(pane, template, clientId) {
  const fresh = fromTemplate(template);
  fresh.dataset.clientId = clientId;
  const same = sentAs(fresh.dataset);
  if (pane.querySelector(`.messages > ${same}`)) return null;
  const arriving = pane.querySelector(".arriving");
  return arriving.querySelector(same) ?? arriving.appendChild(fresh);
}
