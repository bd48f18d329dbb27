{% load static %}// Shows pushes and answers taps. It caches nothing, so a page is never stale.
addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

// Every push is shown: iOS cancels the subscription of a worker that keeps one to itself.
addEventListener("push", (event) => {
  const { title, body, url, tag } = event.data.json();
  const [icon, badge] = ["{% static 'icons/192.png' %}", "{% static 'icons/badge.png' %}"];
  event.waitUntil(registration.showNotification(title, { body, tag, icon, badge, data: { url } }));
});

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data.url));
});

async function show(url) {
  const [page] = await clients.matchAll({ type: "window" });
  if (!page) return clients.openWindow(url);
  await Promise.allSettled([page.focus(), page.navigate(url)]);
}
