// Makes a new alert noticed: in its list, by a screen reader, and in the title of a tab that is out of sight.

const POLL_MS = 30_000;
const { api } = document.body.dataset;
const title = document.title;
let timer = null;

export const listedAlerts = () => [...document.querySelectorAll("[data-alert]")];

export function greet(before) {
  const listed = listedAlerts();
  const known = listed.findIndex((item) => before.includes(item));
  const arrived = known < 0 ? listed : listed.slice(0, known);
  for (const item of arrived) item.animate({ background: ["var(--warning-wash)", "transparent"] }, 8000);
  if (arrived.length) {
    document.getElementById("spoken").textContent = `New alert: ${arrived.map((item) => item.dataset.alert).join(", ")}`;
  }
}

// It polls, since a stream would hold one of the six connections that all tabs share.
function countInTitle() {
  let seen = null;
  const count = async () => {
    try {
      const { items } = await (await fetch(`${api}/alerts?limit=99`)).json();
      seen ??= new Set(items.map((alert) => alert.id));
      const unseen = items.filter((alert) => !seen.has(alert.id)).length;
      if (unseen && document.hidden) document.title = `(${unseen}) ${title}`;
    } catch {
      // The next poll tries again.
    }
  };
  count();
  return setInterval(count, POLL_MS);
}

function followVisibility() {
  clearInterval(timer);
  document.title = title;
  if (api && document.hidden) timer = countInTitle();
}

document.addEventListener("visibilitychange", followVisibility);
followVisibility();
