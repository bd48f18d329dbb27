// The quick switcher: Ctrl-K or ⌘K, or Search in the sidebar.
const opener = document.querySelector(".open-switcher");
// Out of the sidebar, which on a phone is hidden together with all that it holds.
const dialog = document.body.appendChild(document.getElementById("switcher"));
const input = dialog.querySelector("input");
const list = document.getElementById("suggestions");

let asking;
let answered;

const options = () => [...list.children];
const chosen = () => list.querySelector('[aria-selected="true"]');

function choose(option) {
  for (const each of options()) each.ariaSelected = each === option;
  input.setAttribute("aria-activedescendant", option.id);
  option.scrollIntoView({ block: "nearest" });
}

async function suggest() {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  try {
    const answer = await fetch(`${dialog.dataset.suggestions}?${new URLSearchParams({ q: input.value })}`, { signal });
    const html = answer.ok && !answer.redirected ? await answer.text() : "";
    list.innerHTML = html;
    if (html) choose(list.firstElementChild);
  } catch {
    if (!signal.aborted) list.replaceChildren();
  }
}

function open(event) {
  event.preventDefault();
  if (dialog.open) return dialog.close();
  dialog.showModal();
  input.select();
  answered = suggest();
}

if (/Mac|iPhone|iPad/.test(navigator.userAgent)) opener.querySelector("kbd").textContent = "⌘K";
opener.addEventListener("click", open);
// By the key's place too, since a Korean keyboard calls it ㅏ.
document.addEventListener("keydown", (event) => {
  const isK = /^[a-z]$/.test(event.key) ? event.key === "k" : event.code === "KeyK";
  if (isK && (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey) open(event);
});
dialog.addEventListener("click", ({ target }) => (target === dialog || target.closest(".icon-button")) && dialog.close());

input.addEventListener("input", () => (answered = suggest()));
input.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.isComposing || !chosen()) return;
  event.preventDefault();
  const all = options();
  choose(all.at((all.indexOf(chosen()) + step) % all.length));
});
input.form.addEventListener("submit", async (event) => {
  event.preventDefault();
  // Whoever types fast means what they typed, not what is still on screen.
  await answered;
  if (chosen()) chosen().click();
  else input.form.submit();
});

// The search page's filters apply as they are chosen.
for (const select of document.querySelectorAll(".search select")) {
  select.addEventListener("change", () => select.form.requestSubmit());
}
