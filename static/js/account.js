// What every signed-in page does for its person: workspace, time zone and push.
import { call } from "./api.js";
import { channel, pushDevice, timeZone, workspace } from "./app.js";
import { obstacle, register, subscription } from "./push.js";

const menu = document.querySelector(".workspaces");

// Tabs share cookies, so the one in use says again where its person is.
function notePlace() {
  for (const [name, id] of Object.entries({ workspace, channel })) {
    if (id && !document.hidden) document.cookie = `${name}=${id}; path=/; samesite=lax; max-age=31536000`;
  }
}
notePlace();
for (const use of ["focus", "pointerdown", "keydown"]) addEventListener(use, notePlace, true);
document.addEventListener("htmx:configRequest", ({ detail }) => (detail.headers["X-Workspace"] = workspace));

document.addEventListener("click", ({ target }) => menu.contains(target) || (menu.open = false));
menu.addEventListener("keydown", ({ key }) => key === "Escape" && (menu.open = false));

if (!timeZone) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  for (const select of document.getElementsByName("time_zone")) select.value = zone;
  call("PATCH", "me/", { time_zone: zone });
}

if (!obstacle() && !pushDevice) {
  // A browser that was subscribed before this sign-in goes on hearing without being asked again.
  const earlier = await subscription();
  if (earlier) register(earlier).then(() => dispatchEvent(new Event("push-registered")), console.warn);
  else document.getElementById("push-offer").hidden = Notification.permission !== "default";
}
