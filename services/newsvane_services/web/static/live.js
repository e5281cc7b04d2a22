// Keeps the page current: an event or a timer fetches it again, and the differences are applied.

import { patch } from "./patch.js";
import { localiseTimes } from "./times.js";

const QUIET_MS = 1500; // However fast the news comes, the page moves no more often than this.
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

const running = () => toggle !== null && !paused && !document.hidden;

export async function refresh() {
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
    patch(document.getElementById("page"), fresh);
  }
  keepUp();
}

function refreshIn(delay) {
  if (!running() || Date.now() + delay >= due) return;
  clearTimeout(timer);
  due = Date.now() + delay;
  timer = setTimeout(() => {
    due = Infinity;
    if (running()) refresh();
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
    for (const kind of ["open", "mention", "alert", "gap"]) {
      stream.addEventListener(kind, () => refreshIn(Math.max(100, lastRefresh + QUIET_MS - Date.now())));
    }
  }
}

const resume = () => (running() ? refresh() : keepUp());
document.addEventListener("visibilitychange", resume);
toggle?.addEventListener("click", () => {
  paused = !paused;
  toggle.title = paused ? "Resume updates" : "Pause updates";
  resume();
});
keepUp();
