// The page's calls to the REST API.
import { workspace } from "./app.js";
import { phrases, toast } from "./toast.js";

export const csrfHeader = JSON.parse(document.body.getAttribute("hx-headers"));
export const addressOf = (path) => `/api/v1/${path}?workspace=${workspace}`;

/** `{status, data}`, or `{status, refusal}` that says what to do. Status 0 is no answer at all. */
export function interpret(status, text) {
  let data;
  try {
    data = JSON.parse(text || "{}");
  } catch {
    // A proxy's page, or a Wi-Fi's sign-in page, in place of the server's answer.
    if (status < 400) status = 0;
  }
  if (status >= 200 && status < 300) return { status, data };
  if (status === 0 || status > 500) return { status: 0, refusal: phrases.unreachable };
  const explains = data && [400, 403, 413, 429].includes(status);
  return { status, refusal: explains ? Object.values(data).flat().join(" ") : phrases.failed };
}

export async function request(url, options) {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(30_000), ...options });
    return interpret(response.status, await response.text());
  } catch {
    return interpret(0);
  }
}

export function call(method, path, body) {
  const headers = { ...csrfHeader, "Content-Type": "application/json" };
  return request(addressOf(path), { method, headers, body: body && JSON.stringify(body) });
}

/** The data, or nothing after saying why. */
export async function callOrToast(method, path, body) {
  const { data, refusal } = await call(method, path, body);
  if (refusal) toast(refusal);
  return data;
}

/** The data, or an error whose message can be shown. */
export async function callOrThrow(method, path, body) {
  const { data, refusal } = await call(method, path, body);
  if (refusal) throw new Error(refusal);
  return data;
}

// <button data-call="PATCH channels/1/" data-body="{…}" data-then="/next/">; an empty `then` reloads.
document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-call]");
  if (!button) return;
  const { call: line, body = "{}", then } = button.dataset;
  button.disabled = true;
  const done = await callOrToast(...line.split(" "), JSON.parse(body));
  button.disabled = false;
  if (done && then) location.assign(then);
  else if (done && then === "") location.reload();
});
