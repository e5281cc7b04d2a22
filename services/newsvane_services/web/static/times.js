// The server writes times in UTC. The reader sees them in their own zone.

const format = (options) => new Intl.DateTimeFormat("en-GB", options).format;
const clock = { hour: "2-digit", minute: "2-digit" };
const date = { day: "numeric", month: "short" };
const FORMATS = { clock: format(clock), day: format(date), full: format({ ...date, ...clock }) };

export function localiseTimes(root) {
  for (const element of root.querySelectorAll("[data-time]")) {
    element.textContent = FORMATS[element.dataset.format](new Date(element.dataset.time));
  }
  for (const element of root.querySelectorAll("time[datetime]")) {
    element.title = FORMATS.full(new Date(element.dateTime));
  }
}
