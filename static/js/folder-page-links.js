// An agent's page can open nothing by itself. It names an address, and its reader decides.
const dialog = document.querySelector("#leaving");
const open = dialog.querySelector("a");

addEventListener("message", ({ source, data }) => {
  if (source !== document.querySelector(".web-page").contentWindow || dialog.open) return;
  if (!/^(https?:\/\/|mailto:|tel:)/.test(data?.open)) return;
  open.href = data.open;
  dialog.querySelector(".fates").textContent = open.href;
  dialog.showModal();
});
open.addEventListener("click", () => dialog.close());
