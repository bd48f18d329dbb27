import { callOrThrow } from "./api.js";
import { pushDevice } from "./app.js";
import { obstacle, register, subscribe, subscription } from "./push.js";
import { toast } from "./toast.js";

const panel = document.getElementById("this-device");
const reload = () => location.assign(location.pathname);

function onPress(selector, act) {
  for (const button of document.querySelectorAll(selector)) {
    button.addEventListener("click", async () => {
      button.disabled = true;
      await act(button).catch((error) => toast(error instanceof DOMException ? panel.dataset.refused : error.message));
      button.disabled = false;
    });
  }
}

onPress("[data-turn-on]", async () => {
  // First of all: Safari asks only straight after a tap.
  if ((await Notification.requestPermission()) === "granted") await register(await subscribe());
  reload();
});

onPress("[data-turn-off]", async () => {
  await callOrThrow("DELETE", `push/devices/${pushDevice}/`);
  await (await subscription())?.unsubscribe();
  reload();
});

onPress("[data-remove]", ({ dataset }) => callOrThrow("DELETE", `push/devices/${dataset.remove}/`).then(reload));

onPress("[data-test]", async () => {
  const { results } = await callOrThrow("POST", "push/test/");
  const errors = results.map(({ error }) => error).filter(Boolean);
  toast(errors.length ? `${panel.dataset.unsent} ${errors.join(", ")}` : panel.dataset.sent);
});

addEventListener("push-registered", reload);

const isOn = async () => document.getElementById("is-registered") && (await subscription());
panel.querySelector(`[data-state="${obstacle() ?? ((await isOn()) ? "on" : "off")}"]`).hidden = false;
