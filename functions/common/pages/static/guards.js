// Trying a command or an edit against the guards in a memory's form, as they stand there.

import { ask, report } from "./requests.js";

const trial = document.getElementById("trial");

async function tryOut() {
  const form = new FormData();
  for (const name of ["guards", "paths"]) form.set(name, trial.form.elements[name].value);
  for (const input of trial.querySelectorAll("[data-tries]")) form.set(input.dataset.tries, input.value);
  const verdict = trial.querySelector(".notice");
  try {
    const { heldBy } = await ask("/app/guards/try", form);
    const guards = heldBy.map((guard) => `\`${guard}\``).join(" and ");
    if (guards) report(`Held by ${guards}. The agent is told this memory, and may then try again.`, "warning", verdict);
    else report("No guard holds that. It goes through.", "success", verdict);
  } catch (error) {
    report(error.message, "error", verdict);
  }
}

trial?.querySelector("button").addEventListener("click", tryOut);
trial?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  // Enter would save the memory.
  event.preventDefault();
  tryOut();
});
// A verdict is about what was there when it was asked for.
trial?.form.addEventListener("input", () => trial.querySelector(".notice").replaceChildren());
