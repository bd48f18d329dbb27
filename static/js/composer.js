import { csrfHeader, request } from "./api.js";
import { channel, hasKeyboard, me } from "./app.js";
import { Completion } from "./completion.js";
import { draftOf, joinDrafts, keepDraft } from "./drafts.js";
import { edit } from "./editor.js";
import { endComposition, fitHeight, isComposing, isSubmitKey, showError } from "./fields.js";
import { jumpToNewest } from "./history.js";
import { messagesIn, threadOf } from "./messages.js";
import { send } from "./outbox.js";
import { showPending } from "./pending.js";
import { sayTyping } from "./typing.js";
import { Uploads } from "./uploads.js";

export class Composer {
  #choice = null;
  #textToAgent = null;
  #mentionTimer;
  // Send was pressed while files were still on their way.
  #sendWhenReady = false;

  constructor(pane) {
    this.pane = pane;
    this.thread = threadOf(pane);
    this.form = pane.querySelector(".composer");
    this.field = this.form.elements.text;
    this.completion = new Completion(this.form);
    this.uploads = new Uploads(pane, (refusal) => this.#filesChanged(refusal));

    this.form.addEventListener("submit", (event) => this.#submit(event));
    this.field.addEventListener("keydown", (event) => this.#keydown(event));
    this.field.addEventListener("input", () => {
      showError(this.form, null);
      this.#edited();
      if (this.field.value) sayTyping(this.thread);
    });
    this.form.querySelector(".addressee").addEventListener("click", () => this.#switchAddressee());
    // Tapping Send must not take the focus, or a phone's keyboard closes after every message.
    this.form.querySelector(".send").addEventListener("mousedown", (event) => event.preventDefault());
    for (const suggestion of pane.querySelectorAll("[data-suggestion]")) {
      suggestion.addEventListener("click", () => {
        this.#write({ ...this.#draft, text: suggestion.textContent });
        this.field.focus();
      });
    }
    // Something may have been typed before this script came.
    this.#write(joinDrafts(draftOf(channel, this.thread), this.#draft));
    this.form.querySelector(".send").disabled = false;
    if (hasKeyboard && document.activeElement === document.body) this.field.focus();
  }

  /** Whether posts here go to the agent unless their author chooses. */
  setDefault(toAgent) {
    this.pane.dataset.toAgent = toAgent;
    this.#showAddressee();
  }

  takeBack(post, reason) {
    this.#write(joinDrafts(post, this.#draft));
    showError(this.form, reason);
  }

  get #draft() {
    return { text: this.field.value, files: this.uploads.files, choice: this.#choice };
  }

  get #toAgent() {
    return this.#choice ?? this.#textToAgent ?? this.pane.dataset.toAgent === "true";
  }

  #keydown(event) {
    if (isComposing(event) || this.completion.takes(event)) return;
    if (isSubmitKey(event)) this.#submit(event);
    if (event.key === "ArrowUp" && !this.field.value) {
      const isMine = ({ dataset }) => Number(dataset.author) === me && dataset.deleted === "false";
      const last = messagesIn(this.pane).findLast(isMine);
      if (last) edit(last);
    }
  }

  #write({ text, files, choice }) {
    this.field.value = text;
    this.uploads.files = files;
    this.#choice = choice;
    this.#edited();
  }

  #edited() {
    const text = this.field.value;
    fitHeight(this.field);
    clearTimeout(this.#mentionTimer);
    if (text.includes("@")) this.#mentionTimer = setTimeout(() => this.#askAboutMentions(text), 150);
    else this.#textToAgent = null;
    this.#showAddressee();
    keepDraft(channel, this.thread, this.#draft);
  }

  #filesChanged(refusal) {
    if (refusal) {
      showError(this.form, refusal);
      this.#sendWhenReady = false;
    }
    this.#edited();
    if (this.#sendWhenReady) this.#submit();
    else this.form.classList.remove("held");
  }

  async #askAboutMentions(text) {
    const body = new URLSearchParams({ text });
    const { data } = await request(this.form.dataset.mentionsUrl, { method: "POST", headers: csrfHeader, body });
    if (!data || text !== this.field.value) return;
    this.#textToAgent = data.agent;
    this.#showAddressee();
  }

  #address(toAgent) {
    this.#choice = toAgent;
    this.#edited();
  }

  #switchAddressee() {
    this.#address(!this.#toAgent);
    if (hasKeyboard) this.field.focus();
  }

  #showAddressee() {
    this.form.classList.toggle("for-agent", this.#toAgent);
    this.field.placeholder = this.field.dataset[this.#toAgent ? "forAgent" : "forPeople"];
  }

  #submit(event) {
    event?.preventDefault();
    if (event?.type === "submit") endComposition(this.field);
    this.#sendWhenReady = this.uploads.isBusy;
    this.form.classList.toggle("held", this.#sendWhenReady);
    if (this.#sendWhenReady || !(this.field.value.trim() || this.uploads.files.length)) return;
    showPending(this.pane, send({ ...this.#draft, channel, thread: this.thread }));
    showError(this.form, null);
    this.#write({ text: "", files: [], choice: null });
    this.completion.close();
    jumpToNewest(this.pane);
  }
}
