// Uploads into the folder on screen, or over the file on screen.
import { csrfHeader } from "./api.js";
import { phrases, toast } from "./toast.js";

export function takeUploads(uploader, reason) {
  uploader.querySelector("button").disabled = false;
  const { url, path, maxBytes, tooLarge } = uploader.dataset;
  const [input, progress] = uploader.querySelectorAll("input, progress");
  const replaces = !input.multiple;
  let queue = Promise.resolve();

  function send(file, name) {
    if (file.size > maxBytes) return toast(`${file.name}: ${tooLarge}`);
    const form = new FormData();
    form.set("file", file);
    form.set("path", replaces ? path : [path, name.normalize()].filter(Boolean).join("/"));
    if (replaces) form.set("replace", "");
    const xhr = new XMLHttpRequest();
    xhr.open("POST", url);
    xhr.setRequestHeader("X-CSRFToken", csrfHeader["X-CSRFToken"]);
    xhr.upload.onprogress = ({ loaded, total }) => Object.assign(progress, { value: loaded, max: total });
    progress.hidden = false;
    xhr.send(form);
    return new Promise((resolve) => (xhr.onloadend = resolve)).then(() => {
      progress.hidden = true;
      if (xhr.status !== 204) return toast(`${file.name}: ${xhr.status ? reason(xhr) : phrases.unreachable}`);
      const { note } = JSON.parse(xhr.getResponseHeader("HX-Trigger"))["axit:edited"];
      if (replaces) note ? toast(note) : location.reload();
      else htmx.trigger(document.body, "axit:files");
    });
  }

  const add = (file, name = file.name) => (queue = queue.then(() => send(file, name)));

  async function addDropped(entry) {
    if (entry.isFile) return entry.file((file) => add(file, entry.fullPath.slice(1)));
    const reader = entry.createReader();
    // It gives a folder out in batches, and an empty one at the end.
    for (let batch; (batch = await new Promise((resolve) => reader.readEntries(resolve))).length; ) {
      batch.filter((each) => ![".git", ".DS_Store"].includes(each.name)).forEach(addDropped);
    }
  }

  uploader.querySelector("button").addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    for (const file of input.files) add(file);
    input.value = "";
  });
  addEventListener("beforeunload", (event) => progress.hidden || event.preventDefault());
  if (replaces) return;

  const pane = uploader.closest(".pane");
  for (const type of ["dragover", "dragleave", "drop"]) {
    pane.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      pane.classList.toggle("receiving", type === "dragover");
      for (const item of type === "drop" ? event.dataTransfer.items : []) {
        const entry = item.webkitGetAsEntry();
        if (entry) addDropped(entry);
      }
    });
  }
}
