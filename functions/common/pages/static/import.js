// The Import tab: dropping a file, and the preview's running total.

import { costOf, memories, report } from "./requests.js";

// 200 KB of text can take four times that as UTF-32. The server has the last word on anything smaller.
const LARGEST_FILE_BYTES = 4 * 200 * 1024 + 4;

const choose = document.getElementById("choose");
const preview = document.getElementById("preview");
if (choose) takeFiles(choose);
if (preview) keepTotal(preview);

function takeFiles(form) {
  const input = form.elements.file;
  const zone = input.closest(".drop");
  const carriesFile = (event) => event.dataTransfer.types.includes("Files");

  function send() {
    const [file] = input.files;
    if (!file) return;
    if (file.size <= LARGEST_FILE_BYTES) return form.requestSubmit();
    input.value = "";
    report(`${file.name} is over 200 KB. Split it, or use Restore if it is a Hermit export.`, "error");
  }

  function take(files) {
    if (files.length > 1) return report("Import one file at a time.", "error");
    input.files = files;
    send();
  }

  input.addEventListener("change", send);
  // On the whole page, as a file dropped beside the zone would make the browser open it.
  addEventListener("dragover", (event) => {
    if (!carriesFile(event)) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    if (!carriesFile(event)) return;
    event.preventDefault();
    zone.classList.remove("over");
    take(event.dataTransfer.files);
  });
  addEventListener("paste", (event) => {
    const { files } = event.clipboardData;
    if (files.length && !event.clipboardData.getData("text/plain").includes("\n")) {
      event.preventDefault();
      take(files);
    }
  });
}

function keepTotal(form) {
  const boxes = [...form.querySelectorAll("[name=keep]")];
  const every = document.getElementById("every");

  function update() {
    const takesFile = form.elements.prefer?.value === "file";
    const rewrites = Number(form.dataset.rewrites) + (takesFile ? Number(form.dataset.forFile) : 0);
    // Taking the file's words saves a clashing line whatever its box says, and is counted above.
    for (const box of boxes) box.disabled = takesFile && "clashes" in box.dataset;
    const open = boxes.filter((box) => !box.disabled);
    const ticked = open.filter((box) => box.checked).length;
    const changes = rewrites ? ` and ${rewrites.toLocaleString("en")} ${rewrites === 1 ? "change" : "changes"}` : "";
    document.getElementById("total").textContent = memories(ticked) + changes + costOf(ticked + rewrites, form);
    every.checked = ticked === open.length;
    every.indeterminate = ticked > 0 && !every.checked;
    form.querySelector("button").disabled = ticked === 0 && !form.elements.has_more;
  }

  form.addEventListener("change", ({ target }) => {
    if (target === every) for (const box of boxes) box.checked = every.checked;
    update();
  });
  addEventListener("pageshow", update);
  update();
}
