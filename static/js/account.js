// What every signed-in page does for its person: workspace, time zone and push.
import { call, me } from "./own-api.js";
import { obstacle, register, subscription } from "./push.js";

const { workspace } = document.querySelector(".app").dataset;
const menu = document.querySelector(".workspaces");

// Tabs share cookies, so the one in use says again which workspace it shows.
function claimWorkspace() {
  if (!document.hidden) document.cookie = `workspace=${workspace}; path=/; samesite=lax; max-age=31536000`;
}
claimWorkspace();
for (const use of ["focus", "pointerdown", "keydown"]) addEventListener(use, claimWorkspace, true);
document.addEventListener("htmx:configRequest", ({ detail }) => (detail.headers["X-Workspace"] = workspace));

document.addEventListener("click", ({ target }) => menu.contains(target) || (menu.open = false));
menu.addEventListener("keydown", ({ key }) => key === "Escape" && (menu.open = false));

if (!me.dataset.timeZone) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  for (const select of document.getElementsByName("time_zone")) select.value = zone;
  call("PATCH", "me/", { time_zone: zone }).catch(console.warn);
}

if (!obstacle() && !me.dataset.device) {
  // A browser that was subscribed before this sign-in goes on hearing without being asked again.
  const earlier = await subscription();
  if (earlier) register(earlier).then(() => dispatchEvent(new Event("push-registered")), console.warn);
  else document.getElementById("push-offer").hidden = Notification.permission !== "default";
}
