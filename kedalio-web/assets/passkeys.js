// Submits forms that a passkey signs, and the form behind a sign-in link.
//
//   form[data-passkey]        gets a challenge from ACTION/challenge, and is sent with the answer
//   form[data-send-at-once]   is sent as soon as a person can see it

const REFUSED = 409; // The body is the reason, in the reader's language.

const bytes = (text) =>
  Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (ch) => ch.charCodeAt(0));

const base64url = (buffer) =>
  btoa(String.fromCharCode(...new Uint8Array(buffer)))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

// Browsers can convert to and from JSON themselves, but not for a password manager's passkeys.
async function answer({ publicKey }) {
  publicKey.challenge = bytes(publicKey.challenge);
  for (const known of publicKey.allowCredentials ?? publicKey.excludeCredentials ?? []) {
    known.id = bytes(known.id);
  }
  if (publicKey.user) {
    publicKey.user.id = bytes(publicKey.user.id);
    // Only then do some phones share the passkey with the owner's other devices.
    publicKey.authenticatorSelection.residentKey = "preferred";
  }
  const made = await navigator.credentials[publicKey.user ? "create" : "get"]({ publicKey });
  const response = {};
  for (const part of ["clientDataJSON", "attestationObject", "authenticatorData", "signature"]) {
    if (made.response[part]) response[part] = base64url(made.response[part]);
  }
  return JSON.stringify({ id: made.id, rawId: base64url(made.rawId), type: made.type, response });
}

async function sign(form, notice) {
  const body = new URLSearchParams(new FormData(form));
  const response = await fetch(`${form.action}/challenge`, { method: "POST", body });
  // The session has ended, and the page will say so.
  if (response.redirected) return location.reload();
  if (response.status === REFUSED) {
    notice.innerHTML = await response.text();
    notice.hidden = false;
    return;
  }
  const { id, options } = await response.json();
  const fields = { challenge: id, credential: await answer(options) };
  for (const [name, value] of Object.entries(fields)) {
    const field = form.elements[name] ?? form.appendChild(document.createElement("input"));
    Object.assign(field, { type: "hidden", name, value });
  }
  form.submit();
}

const signing = new WeakSet();

async function onSubmit(event) {
  const form = event.target;
  if (!form.hasAttribute("data-passkey")) return;
  event.preventDefault();
  if (signing.has(form)) return;
  const notice = form.querySelector("[data-keep]");
  notice.hidden = true;
  signing.add(form);
  try {
    await sign(form, notice);
  } catch (error) {
    const { cancelled, duplicate, failed } = form.dataset;
    const known = { NotAllowedError: cancelled, InvalidStateError: duplicate };
    notice.textContent = known[error.name] ?? `${failed} (${error.message})`;
    notice.hidden = false;
  } finally {
    signing.delete(form);
  }
}

document.addEventListener("submit", onSubmit, { capture: true });

// A page that is only being previewed or prerendered is hidden.
function sendWhenSeen() {
  const form = document.querySelector("form[data-send-at-once]");
  if (!form || document.hidden) return;
  form.removeAttribute("data-send-at-once");
  form.requestSubmit();
}

document.addEventListener("visibilitychange", sendWhenSeen);
sendWhenSeen();
