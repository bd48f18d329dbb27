const toasts = document.getElementById("toasts");

/** Translated sentences that scripts may need: unreachable, failed, copied. */
export const phrases = toasts.dataset;

export function toast(text) {
  const note = Object.assign(document.createElement("p"), { className: "toast", textContent: text });
  toasts.append(note);
}

toasts.addEventListener("animationend", (event) => event.target.remove());
