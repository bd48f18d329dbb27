// Keeps the messages of a pane, the timeline or a thread, in order and up to date.
import { me } from "./app.js";
import { fromTemplate, parse } from "./markup.js";
import { morph } from "./morph.js";
import { dayOf, writeTimes } from "./times.js";

const SAME_BREATH_MS = 5 * 60_000;

/** Translated words and limits for the channel's page. */
export const words = document.getElementById("words").dataset;

export const paneOf = (thread) => document.querySelector(`.pane[data-thread="${thread ?? ""}"]`);
export const threadOf = (pane) => Number(pane.dataset.thread) || null;
export const panes = () => [...document.querySelectorAll(".pane[data-thread]")];
export const messagesIn = (pane) => [...pane.querySelectorAll(".messages > .message")];
export const seqOf = (message) => Number(message.dataset.seq);

const momentOf = (message) => new Date(message.querySelector("header time").dateTime);
const sentAs = ({ author, clientId }) => `[data-author="${author}"][data-client-id="${CSS.escape(clientId)}"]`;

/** Show the server's rendering of a message, whether it is new, changed or deleted. */
export function show(thread, html) {
  const message = parse(html);
  const asRoot = paneOf(message.dataset.id)?.querySelector(".root > .message");
  if (asRoot) update(asRoot, message.cloneNode(true));

  const pane = paneOf(thread);
  if (!pane) return;
  pane.querySelector(`.arriving > ${sentAs(message.dataset)}`)?.remove();
  const shown = pane.querySelector(`.messages > [data-id="${message.dataset.id}"]`);
  if (message.dataset.gone === "true") shown?.remove();
  else if (shown) update(shown, message);
  else insert(pane.querySelector(".messages"), message);
}

function insert(list, message) {
  let previous = list.lastElementChild;
  while (previous && !previous.matches(".earlier") && !(seqOf(previous) < seqOf(message))) {
    previous = previous.previousElementSibling;
  }
  const next = previous ? previous.nextElementSibling : list.firstElementChild;
  const isInUnloadedHistory = previous?.matches(".earlier") || next?.matches(".later");
  if (isInUnloadedHistory) return;
  list.insertBefore(message, next);
  personalise(message);
}

function update(shown, message) {
  Object.assign(shown.dataset, message.dataset);
  morph(shown, message);
  personalise(shown);
}

/** Add what depends on who is looking. */
export function personalise(message) {
  if (!message.querySelector(":scope > .toolbar")) message.append(fromTemplate("toolbar"));
  for (const reaction of message.querySelectorAll(".reaction")) {
    reaction.ariaPressed = reaction.dataset.members.split(" ").includes(String(me));
  }
  for (const mention of message.querySelectorAll(`.mention[data-member="${me}"]`)) mention.classList.add("of-me");
  for (const wide of message.querySelectorAll(".prose :is(pre, table)")) wide.tabIndex = 0;
  writeTimes(message);
  htmx.process(message);
}

/** Mark where a new day starts, and join each run of messages by one author. */
export function arrange(pane) {
  let previous;
  let above = pane.querySelector(".root > .message");
  for (const message of messagesIn(pane)) {
    message.day ??= dayOf(momentOf(message));
    const sameDay = above && (above.day ??= dayOf(momentOf(above))) === message.day;
    if (sameDay) delete message.dataset.day;
    else message.dataset.day = message.day;
    message.classList.toggle("follows", Boolean(previous && sameDay && continues(previous, message)));
    previous = above = message;
  }
}

function continues(previous, message) {
  const { author, addressed, pinned, deleted } = message.dataset;
  return (
    previous.dataset.author === author &&
    previous.dataset.addressed === addressed &&
    ![pinned, deleted, previous.dataset.deleted].includes("true") &&
    !(addressed === "true" && message.querySelector(".summary")) &&
    momentOf(message) - momentOf(previous) < SAME_BREATH_MS
  );
}

export function showSummary(html) {
  const summary = parse(html);
  const shown = paneOf(null).querySelector(`.summary[data-root="${summary.dataset.root}"]`);
  if (!shown) return;
  shown.hidden = summary.hidden;
  morph(shown, summary);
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
