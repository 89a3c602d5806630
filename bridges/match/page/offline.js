// A service worker. The server leaves at the whistle, so a reload then gets the page's own copy.

addEventListener("install", () => skipWaiting());
addEventListener("fetch", (event) => {
  const copy = async () =>
    (await caches.match(event.request, { cacheName: "viewer", ignoreSearch: true })) ??
    Response.error();
  event.respondWith(fetch(event.request).catch(copy));
});
