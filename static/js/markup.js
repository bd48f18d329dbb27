/** The elements that the server's HTML describes. */
export function parseAll(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return [...document.adoptNode(template.content).children];
}

export const parse = (html) => parseAll(html)[0];

export function fromTemplate(id) {
  return document.importNode(document.getElementById(id).content.firstElementChild, true);
}

/** Text as it is compared. Taken apart, a Korean syllable matches while it is still being typed. */
export const searchable = (text) => text.normalize("NFKD").toLowerCase();
