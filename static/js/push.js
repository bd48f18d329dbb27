// This browser's push subscription.
import { callOrThrow } from "./api.js";

const agent = navigator.userAgent;
// An iPad says that it is a Mac.
const isApple = /iPhone|iPad/.test(agent) || (/Macintosh/.test(agent) && navigator.maxTouchPoints > 1);

/** Why this browser cannot have push, if it cannot. What no other browser would cure comes first. */
export function obstacle() {
  if (!isSecureContext) return "insecure";
  if (/KAKAOTALK/i.test(agent)) return "kakaotalk";
  if (isApple && !navigator.standalone) return "not-installed";
  if (!(navigator.serviceWorker && window.PushManager && window.Notification)) return "unsupported";
  if (Notification.permission === "denied") return "blocked";
}

export async function subscription() {
  const worker = await navigator.serviceWorker.getRegistration();
  return worker?.pushManager.getSubscription();
}

export async function subscribe() {
  const { public_key: applicationServerKey } = await callOrThrow("GET", "push/settings/");
  await navigator.serviceWorker.register("/service-worker.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  // An old one may be dead, or made for another server's key.
  await (await pushManager.getSubscription())?.unsubscribe();
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
}

export function register(subscribed) {
  const first = (...names) => names.find((name) => agent.includes(name));
  const browser = first("Whale", "SamsungBrowser", "Edg", "Firefox", "Chrome", "Safari");
  const system = first("Android", "iPhone", "iPad", "Windows", "Mac", "Linux");
  const name = [{ Edg: "Edge", SamsungBrowser: "Samsung Internet" }[browser] ?? browser, system];
  return callOrThrow("POST", "push/devices/", { ...subscribed.toJSON(), name: name.filter(Boolean).join(" · ") });
}
