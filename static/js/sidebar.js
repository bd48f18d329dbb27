// What every page of the shell does.
import { channel as openChannel } from "./app.js";
import { on } from "./connection.js";
import { parse } from "./markup.js";
import { morph } from "./morph.js";
import "./outbox.js";
import "./pokes.js";
import { onUnread, unreadIn } from "./unread.js";

const list = document.getElementById("channels");

function markCurrent() {
  for (const link of document.querySelectorAll("#sidebar a.nav-item")) {
    const path = link.getAttribute("href");
    const isHere = "exact" in link.dataset ? location.pathname === path : location.pathname.startsWith(path);
    if (isHere) link.ariaCurrent = "page";
  }
}

function showUnread() {
  let forMe = 0;
  let elsewhere = false;
  for (const link of list.querySelectorAll("[data-channel]")) {
    const { count, isForMe } = unreadIn(Number(link.dataset.channel));
    const urgent = count > 0 && (isForMe || "direct" in link.dataset);
    Object.assign(link.querySelector(".unread"), { hidden: !count, textContent: count > 99 ? "99+" : count });
    link.classList.toggle("has-news", count > 0);
    link.classList.toggle("for-me", urgent);
    forMe += urgent ? count : 0;
    elsewhere ||= count > 0 && Number(link.dataset.channel) !== openChannel;
  }
  document.body.classList.toggle("news-elsewhere", elsewhere);
  const mark = forMe ? `(${forMe}) ` : list.querySelector(".has-news") ? "• " : "";
  document.title = mark + document.title.replace(/^(\(\d+\)|•) /, "");
}

on("channels", ({ channels, html }) => {
  if (openChannel && !channels.includes(openChannel)) return location.assign("/");
  morph(list, parse(html));
  markCurrent();
  showUnread();
});

on("working", ({ channel, working }) => {
  const dot = list.querySelector(`[data-channel="${channel}"] .live-dot`);
  if (dot) dot.hidden = !working;
});

// Each channel is a page of its own, and a long list must not jump back to its top on the way.
const sections = list.parentElement;
addEventListener("pagehide", () => sessionStorage.setItem("axit:sidebar", sections.scrollTop));

onUnread(showUnread);
markCurrent();
showUnread();
sections.scrollTop = sessionStorage.getItem("axit:sidebar");
list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
