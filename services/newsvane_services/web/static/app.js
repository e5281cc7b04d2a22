// Forms and keys. Every change goes through the public API, as JSON.

import { refresh } from "./live.js";
import { localiseTimes } from "./times.js";

const toast = document.getElementById("toast");
let toastTimer = null;
let typingTimer = null;

function say(message) {
  toast.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), 6000);
}

function closeMenu(menu) {
  menu?.removeAttribute("open");
  menu?.querySelector("summary").focus();
}

function bodyOf(form, submitter) {
  const body = {};
  for (const [name, value] of new FormData(form, submitter)) {
    const type = form.querySelector(`[name="${name}"]`).dataset.type;
    if (type === "lines") body[name] = value.split("\n").map((line) => line.trim()).filter(Boolean);
    else if (value !== "") body[name] = type === "number" ? Number(value) : value;
  }
  return JSON.stringify(body);
}

async function send(form, submitter) {
  const { method, confirm: question, done, then } = form.dataset;
  if (form.ariaBusy || (question && !confirm(question))) return;
  const complain = (message) => {
    const place = form.querySelector("[role=alert]");
    if (place) place.textContent = message;
    else if (message) say(message);
  };
  form.ariaBusy = "true";
  try {
    const response = await fetch(form.getAttribute("action"), {
      method,
      headers: { "content-type": "application/json" },
      body: method === "DELETE" ? null : bodyOf(form, submitter),
    });
    if (!response.ok) return complain((await response.json()).detail);
    complain("");
    if (then) return location.assign(then);
    form.reset();
    closeMenu(form.closest("details.menu"));
    say(done);
    await refresh();
  } catch {
    complain("The server did not answer. Try again in a moment.");
  } finally {
    form.ariaBusy = null;
  }
}

// A filter is part of the address, so that every view can be bookmarked.
function filter(form) {
  const query = new URLSearchParams(location.search);
  query.delete("cursor");
  for (const [name, value] of new FormData(form)) {
    if (value === "") query.delete(name);
    else query.set(name, value);
  }
  history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
  refresh();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.method) send(form, event.submitter);
  else if ("filter" in form.dataset) filter(form);
  else return;
  event.preventDefault();
});

document.addEventListener("input", ({ target }) => {
  if (!target.form || !("filter" in target.form.dataset)) return;
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => target.form.checkValidity() && filter(target.form), 150);
});

for (const kind of ["click", "keyup"]) {
  document.addEventListener(kind, ({ target }) => {
    for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(target);
  });
}

document.addEventListener("keydown", (event) => {
  const menu = event.target.closest("details.menu[open]");
  const search = document.querySelector("input[type=search]");
  if (event.key === "Escape" && menu) {
    closeMenu(menu);
  } else if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  }
});

localiseTimes(document);
