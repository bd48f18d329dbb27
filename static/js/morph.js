// Brings markup up to date in place, so that focus, scrolling, open folds and half-typed text stay.
//
// `data-keep` marks an element that the page fills in, and `data-local` one that it has added.
const NAMING = ["data-keep", "data-fold", "name", "type", "hx-post", "action", "data-channel"];

const keyOf = (element) =>
  [element.tagName, element.classList[0], ...NAMING.map((name) => element.getAttribute(name))].join();

/** Make the children of `shown` those of `fresh`. */
export function morph(shown, fresh) {
  const spare = new Map();
  for (const child of [...shown.children].reverse()) {
    if ("local" in child.dataset) continue;
    const key = keyOf(child);
    if (!spare.has(key)) spare.set(key, []);
    spare.get(key).push(child);
  }
  const pairs = [...fresh.childNodes].map((node) => [node, node.tagName && spare.get(keyOf(node))?.pop()]);
  for (const unwanted of [...spare.values()].flat()) unwanted.remove();
  for (const node of [...shown.childNodes]) if (!node.tagName) node.remove();

  let next = shown.firstChild;
  for (const [node, twin] of pairs) {
    while (next?.dataset && "local" in next.dataset) next = next.nextSibling;
    if (twin) update(twin, node);
    if (twin && twin === next) next = next.nextSibling;
    else shown.insertBefore(twin || node, next);
  }
}

function update(shown, fresh) {
  if ("keep" in shown.dataset || shown.isEqualNode(fresh)) return;
  if (shown.matches("details")) fresh.open = shown.open;
  for (const name of shown.getAttributeNames()) if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  morph(shown, fresh);
}
