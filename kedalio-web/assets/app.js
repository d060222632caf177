// The script of every page: live updates, form previews, drafts and copy buttons.
// Every link and form also works without it.
//
//   main[data-live][data-stream]        reloads its content on each message of the stream
//   [data-keep]                         is left alone when that happens
//   form[data-preview][data-target]     is posted as one types, and the answer fills the target
//   [data-no-preview]                   holds fields on which that answer does not depend
//   [data-when="field=a|b"]             shows only while the form's field has one of the values
//   button[data-copy]                   copies the text of the element with that id
//   a[data-back]                        goes Back, which brings back what was typed there
//   [data-secret]                       is left out of a form's draft
//   input[data-interrupted]             holds the address that a sign-in has interrupted
//   input[data-resumes]                 is given that address, in whichever tab the link opens

const SILENCE_MAX_MS = 25_000; // The server sends a message every ten seconds.
const RETRY_MS = 2_000;
const REFRESH_GAP_MS = 400;
const TYPING_PAUSE_MS = 250;
const SETTLING_MS = 700; // The stylesheet guards a page that has just loaded for as long.
const INTERRUPTION_MAX_MS = 3_600_000;

const main = document.querySelector("main");
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// Updating in place, so that focus, scroll, selection and typed text all stay.

const typedIn = new WeakSet();
const kindOf = (node) =>
  [node.nodeName, node.getAttribute?.("id"), node.getAttribute?.("action")].join(" ");

function morph(old, fresh) {
  if (old.isEqualNode(fresh) || typedIn.has(old)) return;
  if (!(old instanceof Element)) {
    old.nodeValue = fresh.nodeValue;
  } else if (!old.hasAttribute("data-keep")) {
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "open" || value === old.getAttribute(name)) continue;
      if (value === null) old.removeAttribute(name);
      else old.setAttribute(name, value);
    }
    morphChildren(old, fresh);
  }
}

function morphChildren(parent, fresh) {
  const spare = Map.groupBy(parent.childNodes, kindOf);
  const pairs = [...fresh.childNodes].map((node) => [spare.get(kindOf(node))?.shift(), node]);
  // What is gone goes first: then nothing that stays has to move, which would drop its focus.
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const [old, node] of pairs) {
    if (old) morph(old, node);
    if (old && old === next) next = next.nextSibling;
    else parent.insertBefore(old ?? node, next);
  }
}

// Ignoring a tap on a button that an update has just moved: it was probably aimed at another.

const movedAt = new WeakMap();

function trackingMoves(change) {
  const topOf = (button) => button.getBoundingClientRect().top;
  const tops = () =>
    new Map([...main.querySelectorAll("button")].map((button) => [button, topOf(button)]));
  const before = tops();
  change();
  for (const [button, top] of tops()) {
    if (!(Math.abs(before.get(button) - top) < 8)) movedAt.set(button, performance.now());
  }
}

document.addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button");
    if (event.detail > 0 && performance.now() - movedAt.get(button) < SETTLING_MS) {
      event.preventDefault();
      event.stopImmediatePropagation();
      button.animate({ opacity: [0.3, 1] }, SETTLING_MS);
    }
  },
  { capture: true },
);

// Live updates.

const offline = document.getElementById("offline");
let stream, watchdog, isStale, isRefreshing;

function connect() {
  stream?.close();
  clearTimeout(watchdog);
  // A browser has few connections to a server, so a hidden tab closes its stream.
  if (document.hidden) return;
  watchdog = setTimeout(reconnect, SILENCE_MAX_MS);
  stream = new EventSource(main.dataset.stream);
  stream.onmessage = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(reconnect, SILENCE_MAX_MS);
    refresh();
  };
  stream.onerror = () => {
    // A refused stream may mean that the session has ended, which a refresh detects.
    if (stream.readyState === EventSource.CLOSED) refresh();
    reconnect();
  };
}

function reconnect() {
  stream.close();
  clearTimeout(watchdog);
  watchdog = setTimeout(() => {
    offline.hidden = false;
    connect();
  }, RETRY_MS);
}

async function refresh() {
  isStale = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isStale) {
    isStale = false;
    offline.hidden = await reloadContent().catch(() => false);
    await sleep(REFRESH_GAP_MS);
  }
  isRefreshing = false;
}

async function reloadContent() {
  const response = await fetch(main.dataset.live, { signal: AbortSignal.timeout(SILENCE_MAX_MS) });
  if (response.redirected || response.status === 404) location.assign(response.url);
  if (!response.ok || response.redirected) return false;
  const page = parse(await response.text());
  document.title = page.title;
  trackingMoves(() => morphChildren(main, page.querySelector("main")));
  toggleConditionalFields();
  return true;
}

// Forms.

const previews = new WeakMap();
const isSending = (form) => form.getAttribute("aria-busy") === "true";

function toggleConditionalFields() {
  for (const part of document.querySelectorAll("form [data-when]")) {
    const [name, values] = part.dataset.when.split(/=(.*)/);
    const typed = new FormData(part.closest("form")).get(name) ?? "";
    part.hidden = !values.split("|").includes(typed.trim());
  }
}

async function preview(form) {
  const attempt = Symbol();
  const isLatest = () => previews.get(form) === attempt;
  previews.set(form, attempt);
  await sleep(TYPING_PAUSE_MS);
  if (!isLatest()) return;
  const body = new URLSearchParams(new FormData(form));
  const response = await fetch(form.dataset.preview, { method: "POST", body, redirect: "error" });
  const answer = parse(await response.text());
  if (response.ok && isLatest()) {
    morphChildren(document.getElementById(form.dataset.target), answer.body);
  }
}

document.addEventListener("input", ({ target }) => {
  const form = target.form;
  if (!form) return;
  typedIn.add(form);
  saveDraft(form);
  // The error was about the field's earlier value.
  target.removeAttribute("aria-invalid");
  target.closest(".field")?.querySelector(".fault")?.remove();
  toggleConditionalFields();
  if (form.dataset.preview && !target.closest("[data-no-preview]")) preview(form);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented) return;
  if (isSending(form)) event.preventDefault();
  if (typedIn.has(form)) saveDraft(form);
  if (form.getAttribute("action")?.startsWith("/logout")) forgetDrafts();
  form.setAttribute("aria-busy", "true");
  setTimeout(() => form.removeAttribute("aria-busy"), SILENCE_MAX_MS);
});

addEventListener("pageshow", ({ persisted }) => {
  // Back can bring the page itself back, as it was left, but for fields that some browsers empty.
  if (persisted) {
    document.querySelector(":popover-open")?.hidePopover();
    restoreDrafts(true);
    toggleConditionalFields();
  }
  for (const form of document.forms) form.removeAttribute("aria-busy");
  // The stylesheet has shown it by now, and a reload should not show it again.
  if (location.hash === "#saved") history.replaceState(null, "", location.href.split("#")[0]);
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  await navigator.clipboard.writeText(source.textContent);
  button.textContent = button.dataset.done;
});

// Drafts: what was typed comes back after Back, and after a sign-in that interrupted it. They stay
// in the tab, except during a sign-in, whose link may open in another.

const INTERRUPTED = "interrupted";

// A browser's storage can be full or turned off, and forms must still work.
function withStorage(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

const draftsAt = (path) => withStorage(() => JSON.parse(sessionStorage.getItem(path))) ?? {};
const forgetDrafts = () => withStorage(() => sessionStorage.clear());

// `seen` says which saved values a draft was typed over, so it goes with the draft.
const draftFields = (form) =>
  form.querySelectorAll("[name=seen], .field :is(input, select, textarea):not([data-secret])");
const isTickable = (field) => ["checkbox", "radio"].includes(field.type);
const draftKey = (field) => (isTickable(field) ? `${field.name}=${field.value}` : field.name);
const draftProperty = (field) => (isTickable(field) ? "checked" : "value");

function saveDraft(form) {
  if (form.method !== "post" || document.querySelector("[data-interrupted]")) return;
  const values = [...draftFields(form)].map((it) => [draftKey(it), it[draftProperty(it)]]);
  const drafts = { ...draftsAt(location.pathname), [kindOf(form)]: Object.fromEntries(values) };
  withStorage(() => sessionStorage.setItem(location.pathname, JSON.stringify(drafts)));
}

function restoreDraft(form, values) {
  for (const field of draftFields(form)) {
    const value = values[draftKey(field)];
    if (value === undefined || value === field[draftProperty(field)]) continue;
    field[draftProperty(field)] = value;
    field.closest("details")?.setAttribute("open", "");
  }
  typedIn.add(form);
  saveDraft(form);
  if (form.dataset.preview) preview(form);
}

/** Carries an address and its drafts across a sign-in. Returns the drafts that this page gets. */
function crossSignIn() {
  const pathOf = (address) => address.split("?")[0];
  let kept = JSON.parse(localStorage.getItem(INTERRUPTED));
  localStorage.removeItem(INTERRUPTED);
  if (Date.now() - kept?.at > INTERRUPTION_MAX_MS) kept = null;

  const address = document.querySelector("[data-interrupted]")?.value;
  const drafts = address && draftsAt(pathOf(address));
  // Other tabs are sent to sign in too, and must not displace the one that was typed in.
  const isTyped = (found) => Object.keys(found ?? {}).length > 0;
  if (address && (isTyped(drafts) || (address !== "/" && !isTyped(kept?.drafts)))) {
    kept = { address, drafts, at: Date.now() };
  }
  if (!kept) return null;
  if (!address && pathOf(kept.address) === location.pathname) return kept.drafts;
  localStorage.setItem(INTERRUPTED, JSON.stringify(kept));
  document.querySelector("[data-resumes]")?.setAttribute("value", kept.address);
  return null;
}

function restoreDrafts(isBack) {
  const drafts = withStorage(crossSignIn) ?? (isBack ? draftsAt(location.pathname) : {});
  withStorage(() => sessionStorage.removeItem(location.pathname));
  for (const form of document.forms) {
    if (drafts[kindOf(form)]) restoreDraft(form, drafts[kindOf(form)]);
  }
}

document.querySelector("a[data-back]")?.addEventListener("click", (event) => {
  event.preventDefault();
  history.back();
});

// At load.

restoreDrafts(performance.getEntriesByType("navigation")[0]?.type === "back_forward");
toggleConditionalFields();
const zoneNotice = document.getElementById("zone-notice");
if (zoneNotice) zoneNotice.hidden = Number(zoneNotice.dataset.offset) === -new Date().getTimezoneOffset();
document.querySelector(".tabs [aria-current]")?.scrollIntoView({ block: "nearest" });
const errors = [...document.querySelectorAll("form .fault, form [role=alert]")];
for (const error of errors) typedIn.add(error.closest("form"));
errors.find((error) => error.checkVisibility())?.scrollIntoView({ block: "center" });
document.querySelector("[aria-invalid]")?.focus();
if (main.dataset.live) {
  document.addEventListener("visibilitychange", connect);
  addEventListener("online", connect);
  connect();
}
