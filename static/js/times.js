// Times are written here, because only the browser knows its reader's time zone.
const language = document.documentElement.lang;
const clock = new Intl.DateTimeFormat(language, { timeStyle: "short" });
const dayAndClock = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(language, { dateStyle: "full" });
const [hours, minutes, seconds] = ["hour", "minute", "second"].map(
  (unit) => new Intl.NumberFormat(language, { style: "unit", unit, unitDisplay: "narrow" }),
);

export const dayOf = (moment) => calendar.format(moment);

function duration(length) {
  const total = Math.max(0, Math.round(length));
  const [h, m, s] = [Math.floor(total / 3600), Math.floor(total / 60) % 60, total % 60];
  if (h) return `${hours.format(h)} ${minutes.format(m)}`;
  return m ? `${minutes.format(m)} ${seconds.format(s)}` : seconds.format(s);
}

function writeElapsed(element) {
  const { since, until } = element.dataset;
  element.textContent = duration(((until ? new Date(until) : new Date()) - new Date(since)) / 1000);
}

export function writeTimes(within) {
  for (const time of within.querySelectorAll("time:empty")) {
    const moment = new Date(time.dateTime);
    const format = "withDay" in time.dataset ? dayAndClock : clock;
    Object.assign(time, { textContent: format.format(moment), title: dayOf(moment) });
  }
  for (const element of within.querySelectorAll("[data-seconds]")) {
    element.textContent = duration(element.dataset.seconds);
  }
  within.querySelectorAll("[data-since]").forEach(writeElapsed);
}

setInterval(() => document.querySelectorAll('[data-until=""]').forEach(writeElapsed), 1000);
