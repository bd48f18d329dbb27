// Offers the agent, people and the whole channel after an @.
import { addressOf, request } from "./api.js";
import { channel, me } from "./app.js";
import { on } from "./connection.js";
import { endComposition } from "./fields.js";
import { fromTemplate, searchable } from "./markup.js";
import { words } from "./messages.js";

const MAX_OFFERS = 7;
const BEFORE_CARET = /(?:^|[^\w.+/@-])@([^\s@]{0,40})$/;

const agent = { name: words.agent, username: words.agent, note: words.agentRole };
const wholeChannel = { name: "@channel", username: "channel", note: words.everyone };
let people;

async function fetchPeople() {
  const found = [];
  for (let url = addressOf(`channels/${channel}/mentionable/`); url; ) {
    const { data } = await request(url);
    if (!data) people = null;
    found.push(...(data?.results ?? []));
    url = data?.next;
  }
  return found;
}

on("channels", () => (people = null));

/** A name reads better than a username, where it is plain text and nobody else answers to it. */
function handleOf(person, everyone) {
  const answersTo = (other) => [other.name, other.username].some((each) => each.toLowerCase() === person.name.toLowerCase());
  const isPlain = /^[\p{L}\p{N} ]+$/u.test(person.name) && !person.name.toUpperCase().startsWith(agent.name);
  return isPlain && everyone.filter(answersTo).length === 1 ? person.name : person.username;
}

export class Completion {
  constructor(form) {
    this.field = form.elements.text;
    this.list = form.querySelector(".completions");
    this.field.addEventListener("input", () => this.#offer());
    this.field.addEventListener("blur", () => this.close());
    this.list.addEventListener("mousedown", (event) => event.preventDefault());
    this.list.addEventListener("click", ({ target }) => this.#choose(target.closest("li")));
    form.querySelector(".at").addEventListener("click", () => {
      const before = this.field.value.slice(0, this.field.selectionStart);
      this.#type(/\S$/.test(before) ? " @" : "@", before.length);
    });
  }

  /** Whether the key was meant for the list. */
  takes(event) {
    const current = !this.list.hidden && this.list.querySelector('[aria-selected="true"]');
    if (!current) return false;
    if (event.key === "ArrowDown") this.#select(current.nextElementSibling ?? this.list.firstElementChild);
    else if (event.key === "ArrowUp") this.#select(current.previousElementSibling ?? this.list.lastElementChild);
    else if (["Enter", "Tab"].includes(event.key) && !event.shiftKey) this.#choose(current);
    else if (event.key === "Escape") this.close();
    else return false;
    event.preventDefault();
    return true;
  }

  close() {
    this.list.hidden = true;
    this.field.removeAttribute("aria-activedescendant");
  }

  get #typed() {
    const caret = this.field.selectionStart;
    return this.field.value.slice(Math.max(0, caret - 50), caret).match(BEFORE_CARET)?.[1];
  }

  async #offer() {
    if (this.#typed === undefined) return this.close();
    const everyone = await (people ??= fetchPeople());
    if (this.#typed === undefined || document.activeElement !== this.field) return;
    const wanted = searchable(this.#typed);
    const offers = [agent, ...everyone.filter((person) => person.member !== me), ...(words.everyone ? [wholeChannel] : [])]
      .filter(({ name, username, note = "" }) => searchable(`${name} ${username} ${note}`).includes(wanted))
      .slice(0, MAX_OFFERS);
    if (!offers.length) return this.close();
    this.list.replaceChildren(...offers.map((person) => this.#optionFor(person, everyone)));
    this.list.hidden = false;
    this.#select(this.list.firstElementChild);
  }

  #optionFor(person, everyone) {
    const option = fromTemplate("completion");
    const [avatar, name, note] = option.children;
    option.id = `${this.list.id}-${person.member ?? person.username}`;
    option.dataset.handle = handleOf(person, everyone);
    avatar.classList.add(person.member ? `hue-${person.member % 10}` : "thing");
    avatar.textContent = [...person.name][0].toUpperCase();
    if (person === agent) avatar.replaceWith(fromTemplate("streaming").querySelector(".avatar"));
    name.textContent = person.name;
    note.textContent = person.note ?? `@${person.username}`;
    return option;
  }

  #select(chosen) {
    for (const option of this.list.children) option.ariaSelected = option === chosen;
    this.field.setAttribute("aria-activedescendant", chosen.id);
  }

  #choose(option) {
    const typed = this.#typed;
    if (option && typed !== undefined) this.#type(`${option.dataset.handle} `, this.field.selectionStart - typed.length);
    this.close();
  }

  #type(text, from) {
    endComposition(this.field);
    this.field.setRangeText(text, from, this.field.selectionEnd, "end");
    this.field.dispatchEvent(new Event("input"));
  }
}
