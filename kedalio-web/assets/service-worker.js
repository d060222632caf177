// The service worker: shows Web Push notifications, and opens the page that one is about.
// It caches nothing, since every page must be current.

addEventListener("install", () => skipWaiting());

addEventListener("push", (event) => {
  const { title, body, link, is_urgent } = event.data.json();
  const options = { body, data: link, icon: "/assets/icon-192.png", requireInteraction: is_urgent };
  event.waitUntil(registration.showNotification(title, options));
});

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data));
});

async function open(link) {
  const windows = await clients.matchAll({ type: "window", includeUncontrolled: true });
  return windows.find((tab) => tab.url === link)?.focus() ?? clients.openWindow(link);
}
