// Whose page this is, and where.
const { dataset } = document.querySelector(".app");

export const workspace = Number(dataset.workspace);
export const me = Number(dataset.member);
export const isAdmin = dataset.admin === "true";
/** Both are empty until this person's browser has told the server. */
export const { timeZone, pushDevice } = dataset;
/** 0 on a page that belongs to no channel. */
export const channel = Number(dataset.channel);

export const hasKeyboard = !matchMedia("(pointer: coarse)").matches;
export const isAttentive = () => !document.hidden && document.hasFocus();

export function onAttention(listener) {
  document.addEventListener("visibilitychange", listener);
  addEventListener("focus", listener);
  addEventListener("blur", listener);
}
