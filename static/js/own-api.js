// REST calls about the signed-in person.
import { phrases } from "./toast.js";

export const me = document.querySelector("#sidebar .me");

/** Resolves to the answer's JSON, or rejects with a sentence that can be shown. */
export async function call(method, path, body) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": me.csrfmiddlewaretoken.value };
  const answer = await fetch(`/api/v1/${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error(phrases.unreachable);
  });
  if (answer.status === 400) throw new Error(Object.values(await answer.json()).join(" "));
  if (!answer.ok) throw new Error(phrases.failed);
  return answer.status === 204 ? null : answer.json();
}
