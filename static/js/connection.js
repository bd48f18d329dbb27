// The page's one socket. Each frame is dispatched on `live` under its type, as is "open".
import { call } from "./api.js";
import { workspace } from "./app.js";

const SIGNED_OUT = 4401;
// The server speaks about twice a minute; a longer silence is a dead line.
const SILENCE_MS = 70_000;
const HANDSHAKE_MS = 10_000;
// So many sockets in a row that failed while plain requests got through.
const SUSPECT_THE_PROXY = 3;

const address = new URL(`/ws/events/?workspace=${workspace}`, location.href.replace(/^http/, "ws"));
const offline = document.getElementById("offline");
const live = new EventTarget();

let socket;
let timer;
let failures = 0;
let blocked = 0;

export function on(type, listener) {
  live.addEventListener(type, (event) => listener(event.detail));
}

/** Whenever frames may have been missed. */
export function onGap(listener) {
  on("open", listener);
  on("resumed", listener);
}

export function say(frame) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(frame));
}

function after(milliseconds, step) {
  clearTimeout(timer);
  timer = setTimeout(step, milliseconds);
}

function hangUp() {
  if (!socket) return;
  socket.onopen = socket.onclose = socket.onmessage = null;
  socket.close();
  socket = null;
}

function connect() {
  hangUp();
  socket = new WebSocket(address);
  after(HANDSHAKE_MS, lose);
  socket.onopen = () => {
    after(SILENCE_MS, lose);
    failures = blocked = 0;
    offline.hidden = true;
    offline.dataset.connected = true;
    live.dispatchEvent(new CustomEvent("open"));
  };
  socket.onmessage = ({ data }) => {
    after(SILENCE_MS, lose);
    const frame = JSON.parse(data);
    live.dispatchEvent(new CustomEvent(frame.type, { detail: frame }));
  };
  socket.onclose = ({ code }) => (code === SIGNED_OUT ? leave() : lose());
}

function lose() {
  hangUp();
  offline.hidden = failures === 0;
  offline.dataset.connected = false;
  if (failures) diagnose();
  after(Math.min(250 * 2 ** failures++, 8000) * (0.5 + Math.random()), connect);
}

/** A browser never says why a socket was refused. A plain request does. */
async function diagnose() {
  const { status, data } = await call("GET", "unread/");
  if ([401, 403, 404].includes(status)) return leave();
  blocked = data ? blocked + 1 : 0;
  offline.dataset.cause = blocked >= SUSPECT_THE_PROXY ? "proxy" : "network";
}

function leave() {
  hangUp();
  // The tab that signed out is already on its way to the sign-in page.
  after(1000, () => location.reload());
}

function hurry() {
  if (!socket && failures && !document.hidden) connect();
}

addEventListener("online", hurry);
addEventListener("offline", lose);
document.addEventListener("visibilitychange", hurry);
// By then every module has its listeners in place.
document.addEventListener("DOMContentLoaded", connect);
