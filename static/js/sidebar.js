import { on } from "./connection.js";
import { parse } from "./markup.js";

const openChannel = Number(document.querySelector(".app").dataset.channel);

function markCurrent(within) {
  for (const link of within.querySelectorAll("a.nav-item")) {
    if (location.pathname.startsWith(link.getAttribute("href"))) link.ariaCurrent = "page";
  }
}

markCurrent(document.getElementById("sidebar"));

on("channels", ({ channels, html }) => {
  if (openChannel && !channels.includes(openChannel)) return location.assign("/");
  const [shown, fresh] = [document.getElementById("channels"), parse(html)];
  markCurrent(fresh);
  if (!fresh.isEqualNode(shown)) shown.replaceWith(fresh);
});

on("working", ({ channel, working }) => {
  const dot = document.querySelector(`#channels [data-channel="${channel}"] .live-dot`);
  if (dot) dot.hidden = !working;
});
