// Keeps the page current: an event or a timer fetches it again, and the differences are applied.

import { greet, listedAlerts } from "./arrivals.js";
import { update } from "./patch.js";
import { localiseTimes } from "./times.js";

// However fast the news comes, each kind of event moves the page no more often than this.
const QUIET_MS = { open: 1000, alert: 1000, gap: 1000, mention: 4000 };
const AIMING_MS = 700;
const IDLE_MS = 10_000;
const TROUBLE_MS = 3000;

const toggle = document.getElementById("live");
const offline = document.getElementById("offline");
let paused = false;
let stream = null;
let timer = null;
let due = Infinity;
let lastRefresh = 0;
let latest = 0;
let pointerMoved = 0;

const running = () => toggle !== null && !paused && !document.hidden;

export async function refresh({ byItself = false } = {}) {
  const turn = ++latest;
  lastRefresh = Date.now();
  let fresh = null;
  try {
    const response = await fetch(location.href, {
      headers: { accept: "text/html" },
      signal: AbortSignal.timeout(IDLE_MS),
    });
    if (response.redirected) return location.assign(response.url); // The session has ended.
    fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("page");
  } catch {
    // The notice below says so.
  }
  if (turn !== latest) return;
  offline.hidden = fresh !== null;
  if (fresh) {
    localiseTimes(fresh);
    const alerts = listedAlerts();
    update(document.getElementById("page"), fresh);
    if (byItself) greet(alerts);
  }
  keepUp();
}

function refreshIn(delay) {
  if (!running() || Date.now() + delay >= due) return;
  clearTimeout(timer);
  due = Date.now() + delay;
  timer = setTimeout(() => {
    due = Infinity;
    if (Date.now() - pointerMoved < AIMING_MS) refreshIn(AIMING_MS);
    else if (running()) refresh({ byItself: true });
  }, delay);
}

function keepUp() {
  const { events, trouble } = document.getElementById("page").dataset;
  const healthy = offline.hidden && trouble === undefined;
  if (toggle) toggle.textContent = paused ? "Paused" : healthy ? "Live" : "Waiting";
  toggle?.classList.toggle("on", healthy && !paused);
  refreshIn(healthy ? IDLE_MS : TROUBLE_MS);
  // A browser allows six connections to a server, so a tab that is out of sight gives its own back.
  if (!running() || !events || !offline.hidden) {
    stream?.close();
    stream = null;
  } else if (!stream || stream.readyState === EventSource.CLOSED) {
    stream = new EventSource(events);
    for (const [kind, quiet] of Object.entries(QUIET_MS)) {
      stream.addEventListener(kind, () => refreshIn(Math.max(100, lastRefresh + quiet - Date.now())));
    }
  }
}

const resume = () => (running() ? refresh({ byItself: true }) : keepUp());
document.addEventListener("visibilitychange", resume);
// A list must not shift under a pointer that is on its way to one of its buttons.
document.addEventListener("pointermove", ({ target }) => {
  if (target.closest?.(".items")) pointerMoved = Date.now();
});
toggle?.addEventListener("click", () => {
  paused = !paused;
  toggle.title = paused ? "Resume updates" : "Pause updates";
  resume();
});
keepUp();
