// Choosing memories to bring to a team: "Select all", and how many are ticked.

import { memories } from "./requests.js";

const form = document.getElementById("choices");
if (form) {
  const boxes = [...form.querySelectorAll("[name=keep]:enabled")];
  const every = document.getElementById("every");

  const update = () => {
    const ticked = boxes.filter((box) => box.checked).length;
    document.getElementById("total").textContent = `${memories(ticked)} chosen`;
    every.checked = ticked > 0 && ticked === boxes.length;
    every.indeterminate = ticked > 0 && !every.checked;
    form.querySelector("button").disabled = ticked === 0;
  };

  form.addEventListener("change", ({ target }) => {
    if (target === every) for (const box of boxes) box.checked = every.checked;
    update();
  });
  addEventListener("pageshow", update);
  update();
}
