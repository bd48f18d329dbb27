// The server's `poke(workspace, name)` becomes the event `axit:<name>` on the body.
import { on, onGap } from "./connection.js";
import { paced } from "./pacing.js";

const pokes = new Map();

function poke(name) {
  if (!pokes.has(name)) pokes.set(name, paced(() => document.body.dispatchEvent(new Event(`axit:${name}`)), 750));
  pokes.get(name)();
}

on("poke", ({ name }) => poke(name));

// The first opening too: something may have changed since the page was drawn.
onGap(() => {
  const triggers = [...document.querySelectorAll("[hx-trigger]")].map((each) => each.getAttribute("hx-trigger"));
  for (const [, name] of triggers.join(" ").matchAll(/axit:([\w.-]+)/g)) poke(name);
});
