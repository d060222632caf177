// Subscribes this browser to Web Push, and sends the form with that subscription in it.

const form = document.querySelector("form[data-push-key]");

async function subscribe() {
  const { pushKey, blocked, unsupported } = form.dataset;
  if (!("PushManager" in window)) throw new Error(unsupported);
  if ((await Notification.requestPermission()) !== "granted") throw new Error(blocked);
  await navigator.serviceWorker.register("/service-worker.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  const options = { userVisibleOnly: true, applicationServerKey: pushKey };
  return pushManager.subscribe(options).catch(async (error) => {
    // A subscription under an earlier key of the server stands in the way.
    if (!(await (await pushManager.getSubscription())?.unsubscribe())) throw error;
    return pushManager.subscribe(options);
  });
}

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const { endpoint, keys } = (await subscribe()).toJSON();
    for (const [name, value] of Object.entries({ endpoint, ...keys })) {
      form.elements[name].value = value;
    }
    form.submit();
  } catch (error) {
    Object.assign(form.querySelector("[data-keep]"), { textContent: error.message, hidden: false });
  }
});
