// The page's one socket. Each frame is dispatched on `live` under its type, as is "open".
const SIGNED_OUT = 4401;
// The server speaks about twice a minute; a longer silence is a dead line.
const SILENCE_MS = 70_000;

const address = new URL("/ws/events/", location.href.replace(/^http/, "ws"));
address.searchParams.set("workspace", document.querySelector(".app").dataset.workspace);
const offline = document.getElementById("offline");
const live = new EventTarget();

let socket;
let timer;
let failures = 0;

export function on(type, listener) {
  live.addEventListener(type, (event) => listener(event.detail));
}

export function say(frame) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(frame));
}

function connectAfter(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(connect, milliseconds);
}

function connect() {
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
  }
  socket = new WebSocket(address);
  connectAfter(SILENCE_MS);
  socket.onopen = () => {
    failures = 0;
    offline.hidden = true;
    offline.dataset.connected = true;
    live.dispatchEvent(new CustomEvent("open"));
  };
  socket.onmessage = ({ data }) => {
    connectAfter(SILENCE_MS);
    const frame = JSON.parse(data);
    live.dispatchEvent(new CustomEvent(frame.type, { detail: frame }));
  };
  socket.onclose = ({ code }) => {
    if (code === SIGNED_OUT) return leaveAfterSignOut();
    offline.hidden = failures === 0;
    offline.dataset.connected = false;
    connectAfter(Math.min(250 * 2 ** failures++, 8000) * (0.5 + Math.random()));
  };
}

function leaveAfterSignOut() {
  // The tab that signed out is already on its way to the sign-in page.
  clearTimeout(timer);
  timer = setTimeout(() => location.reload(), 1000);
}

function hurry() {
  if (socket?.readyState === WebSocket.CLOSED && !document.hidden) connectAfter(0);
}

addEventListener("online", hurry);
document.addEventListener("visibilitychange", hurry);
// By then every module has its listeners in place.
document.addEventListener("DOMContentLoaded", connect);
