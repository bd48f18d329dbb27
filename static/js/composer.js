import { standIn } from "./messages.js";
import { scrollToEnd } from "./scrolling.js";
import { openThread } from "./thread.js";
import { phrases, toast } from "./toast.js";

const hasKeyboard = !matchMedia("(pointer: coarse)").matches;
const { member, channel } = document.querySelector(".app").dataset;

// Not randomUUID, which a page served over plain HTTP lacks.
const newClientId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

// One post at a time, so that messages are stored in the order they were typed.
let lastPost = Promise.resolve();

export class Composer {
  #choice = null;
  #mentionsAgent = false;
  #mentionTimer;
  // A post that failed may still have been stored: sending its text again reuses its id.
  #unconfirmed = null;

  constructor(pane) {
    this.pane = pane;
    this.form = pane.querySelector(".composer");
    this.field = this.form.elements.text;
    this.error = this.form.querySelector(".error");
    this.draftKey = `draft:${member}:${channel}:${pane.dataset.thread}`;

    this.form.addEventListener("submit", (event) => this.#submit(event));
    this.field.addEventListener("keydown", (event) => this.#keydown(event));
    this.field.addEventListener("input", () => this.#edited());
    this.form.querySelector(".addressee").addEventListener("click", () => this.#switchAddressee());
    for (const suggestion of pane.querySelectorAll("[data-suggestion]")) {
      suggestion.addEventListener("click", () => {
        this.#write(suggestion.textContent);
        this.field.focus();
      });
    }
    this.#write(sessionStorage.getItem(this.draftKey) ?? "");
    if (hasKeyboard && document.activeElement === document.body) this.field.focus();
  }

  get #toAgent() {
    return this.#choice ?? (this.#mentionsAgent || this.pane.dataset.toAgent === "true");
  }

  #keydown(event) {
    // Safari ends a composition before its keydown, and marks that only by the key code.
    const composing = event.isComposing || event.keyCode === 229;
    if (event.key === "Enter" && hasKeyboard && !event.shiftKey && !composing) this.#submit(event);
  }

  #write(text) {
    this.field.value = text;
    this.#edited();
  }

  #edited() {
    const text = this.field.value;
    this.field.style.height = "auto";
    if (text) this.field.style.height = `${this.field.scrollHeight}px`;
    this.error.hidden = true;
    clearTimeout(this.#mentionTimer);
    if (text.includes("@")) this.#mentionTimer = setTimeout(() => this.#askAboutMentions(text), 150);
    else this.#mentionsAgent = false;
    this.#showAddressee();
    sessionStorage.setItem(this.draftKey, text);
  }

  async #askAboutMentions(text) {
    const answer = await this.#post(this.form.dataset.mentionsUrl, new URLSearchParams({ text }));
    if (text !== this.field.value) return;
    this.#mentionsAgent = Boolean(answer.agent);
    this.#showAddressee();
  }

  #switchAddressee() {
    this.#choice = !this.#toAgent;
    this.#showAddressee();
    if (hasKeyboard) this.field.focus();
  }

  #showAddressee() {
    this.form.classList.toggle("for-agent", this.#toAgent);
    this.field.placeholder = this.field.dataset[this.#toAgent ? "forAgent" : "forPeople"];
  }

  #submit(event) {
    event.preventDefault();
    const text = this.field.value;
    if (!text.trim()) return;
    const message = {
      text,
      thread: Number(this.pane.dataset.thread) || null,
      client_id: this.#unconfirmed?.text === text ? this.#unconfirmed.client_id : newClientId(),
      to_agent: this.#choice,
    };
    const bubble = standIn(this.pane, "pending", message.client_id);
    if (bubble) bubble.querySelector(".body").textContent = text;
    this.#choice = this.#unconfirmed = null;
    this.#write("");
    this.field.focus();
    scrollToEnd(this.pane);
    lastPost = lastPost.then(() => this.#send(message, bubble));
  }

  async #send(message, bubble) {
    const body = new Blob([JSON.stringify(message)], { type: "application/json" });
    const answer = await this.#post(this.form.action, body);
    if (answer.refusal) {
      bubble?.remove();
      this.#giveBack(message, answer.refusal);
    } else if (answer.addressed && !answer.thread) {
      openThread(answer.id);
    }
  }

  #giveBack(message, reason) {
    this.#unconfirmed = message;
    this.#choice = message.to_agent;
    this.#write([message.text, this.field.value].filter(Boolean).join("\n"));
    Object.assign(this.error, { textContent: reason, hidden: false });
    if (!this.form.isConnected) toast(reason);
  }

  /** The server's answer, or a `refusal` that says what to do. */
  async #post(url, body) {
    const headers = { "X-CSRFToken": this.form.elements.csrfmiddlewaretoken.value };
    try {
      const response = await fetch(url, { method: "POST", body, headers, signal: AbortSignal.timeout(30_000) });
      if (response.ok) return await response.json();
      if (![400, 413].includes(response.status)) return { refusal: phrases.failed };
      return { refusal: Object.values(await response.json()).flat().join(" ") };
    } catch {
      return { refusal: phrases.unreachable };
    }
  }
}
