// A composer's files: chosen, dropped or pasted, and uploaded at once.
import { addressOf, call, csrfHeader, interpret } from "./api.js";
import { channel } from "./app.js";
import { fromTemplate } from "./markup.js";
import { words } from "./messages.js";

const UNITS = ["byte", "kilobyte", "megabyte", "gigabyte"];

function sizeOf(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), UNITS.length - 1);
  const options = { style: "unit", unit: UNITS[power], maximumFractionDigits: 1 };
  return (bytes / 1024 ** power).toLocaleString(document.documentElement.lang, options);
}

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

export class Uploads {
  /** `changed` is called with a refusal, if there was one. */
  constructor(pane, changed) {
    this.list = pane.querySelector(".uploads");
    this.changed = changed;
    const chooser = pane.querySelector('.composer [type="file"]');
    pane.querySelector(".attach").addEventListener("click", () => chooser.click());
    chooser.addEventListener("change", () => {
      this.#add(chooser.files);
      chooser.value = "";
    });
    chooser.form.addEventListener("paste", (event) => {
      // Cells from a spreadsheet come with a picture of themselves; the text is what was meant.
      const { files, types } = event.clipboardData;
      if (!files.length || (types.includes("text/html") && types.includes("text/plain"))) return;
      event.preventDefault();
      this.#add(files);
    });
    for (const type of ["dragover", "dragleave", "drop"]) {
      pane.addEventListener(type, (event) => {
        if (!carriesFiles(event) || !chooser.form.offsetParent) return;
        event.preventDefault();
        pane.classList.toggle("dropping", type === "dragover");
        if (type === "drop") this.#add(event.dataTransfer.files);
      });
    }
  }

  /** Those that have arrived, as the server describes them. */
  get files() {
    return [...this.list.children].map((item) => item.stored).filter(Boolean);
  }

  set files(files) {
    for (const item of [...this.list.children]) if (item.stored) item.remove();
    for (const file of files) this.#arrived(this.#itemFor(file), file);
  }

  get isBusy() {
    return this.files.length < this.list.children.length;
  }

  #add(files) {
    for (const file of files) {
      if (this.list.children.length >= words.maxFiles) return this.changed(words.tooMany);
      if (file.size > words.maxMegabytes * 2 ** 20) this.changed(`${file.name}: ${words.tooLarge}`);
      else this.#upload(file);
    }
  }

  #itemFor(file) {
    const item = fromTemplate("upload");
    item.querySelector("b").textContent = file.name;
    item.querySelector("button").addEventListener("click", () => {
      item.request?.abort();
      if (item.stored) call("DELETE", `channels/${channel}/attachments/${item.stored.id}/`);
      item.remove();
      this.changed();
    });
    return this.list.appendChild(item);
  }

  #upload(file) {
    const item = this.#itemFor(file);
    // Not fetch, which cannot say how far an upload is.
    const request = (item.request = new XMLHttpRequest());
    request.upload.onprogress = ({ loaded, total }) => (item.querySelector("progress").value = loaded / total);
    request.onload = request.onerror = () => {
      const { data, refusal } = interpret(request.status, request.responseText);
      if (data) this.#arrived(item, data);
      else item.remove();
      this.changed(refusal && `${file.name}: ${refusal}`);
    };
    const body = new FormData();
    body.append("file", file);
    request.open("POST", addressOf(`channels/${channel}/attachments/`));
    for (const header of Object.entries(csrfHeader)) request.setRequestHeader(...header);
    request.send(body);
  }

  #arrived(item, file) {
    item.stored = file;
    item.querySelector("progress").hidden = true;
    item.querySelector("small").textContent = sizeOf(file.size);
    if (!file.preview_url) return;
    item.querySelector(".sign").replaceChildren(Object.assign(new Image(), { src: file.preview_url, alt: "" }));
  }
}

addEventListener("beforeunload", (event) => {
  if (document.querySelector(".uploads progress:not([hidden])")) event.preventDefault();
});
