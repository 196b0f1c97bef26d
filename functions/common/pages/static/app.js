// Comforts for every page of the app. Each form also works without them.

const address = new URL(location);
if (address.searchParams.has("done")) {
  // A reload must not announce the change again.
  for (const name of ["done", "count", "restored"]) address.searchParams.delete(name);
  history.replaceState(null, "", address);
}
if (document.querySelector("[data-posted]") && document.referrer.startsWith(`${origin}/`)) {
  // Nor may it send the form again, which would make a second key or pay for a second preview.
  history.replaceState(null, "", document.referrer);
}

// The second click of a double-click may land on the next page, where another button has moved under it.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.form?.method === "post") event.preventDefault();
});

// The form that is being sent the browser's own way, after its script has had its turn.
let passing = null;

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || form.method !== "post" || form === passing) return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  const handle = handlerOf(form, submitter);
  if (!handle) return;
  event.preventDefault();
  handle(form, submitter).then(
    (isDone) => (isDone ? form.removeAttribute("aria-busy") : pass(form, submitter)),
    () => sayUnreachable(form),
  );
});

/** Each resolves to whether it has dealt with the form, and rejects if Hermit cannot be reached. */
function handlerOf(form, submitter) {
  if ("asks" in form.dataset || submitter?.hasAttribute("data-asks")) return askInDialog;
  if (form.dataset.swaps) return swapInPlace;
  return form.querySelector("textarea") ? checkConnection : null;
}

function pass(form, submitter) {
  passing = form;
  form.requestSubmit(submitter);
  passing = null;
}

function sayUnreachable(form) {
  form.ariaBusy = null;
  document.querySelector(".toast")?.remove();
  const textContent = "Hermit could not be reached, so nothing was sent. Check your connection and try again.";
  document.querySelector("main").append(Object.assign(document.createElement("div"), { className: "toast", role: "alert", textContent }));
}

// The Back button may bring a page back just as it was left.
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

const pageOf = async (answer) => new DOMParser().parseFromString(await answer.text(), "text/html");

async function send(form, submitter) {
  const action = submitter?.getAttribute("formaction") ?? form.action;
  return pageOf(await fetch(action, { method: "POST", body: new URLSearchParams(new FormData(form)) }));
}

/** The browser's own error page would take the place of this one, and of what was written in it. */
async function checkConnection() {
  const answer = await fetch("/robots.txt", { method: "HEAD", cache: "no-store" });
  if (answer.status >= 500) throw new Error(answer.statusText);
  return false;
}

/** For a form that is safe to repeat: redraws only its row, so the list keeps its scroll position. */
async function swapInPlace(form) {
  const row = (await send(form)).getElementById(form.dataset.swaps);
  if (!row) return false;
  document.getElementById(row.id).replaceWith(row);
  row.querySelector("[data-swaps] button").focus();
  return true;
}

/** Unconfirmed, the form changes nothing and is answered with the question, which is shown in place. */
async function askInDialog(form, submitter) {
  const question = (await send(form, submitter)).getElementById("confirmation");
  if (!question) return false;
  const dialog = document.createElement("dialog");
  dialog.setAttribute("aria-labelledby", "question");
  dialog.append(question);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.querySelector("[data-cancel]").addEventListener("click", (event) => {
    event.preventDefault();
    dialog.close();
  });
  document.body.append(dialog);
  dialog.showModal();
  return true;
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-fills] select")) refill(target.form).catch(() => sayUnreachable(target.form));
});

/** An arrow key changes a filter too, so only the results are redrawn and the focus stays. */
async function refill(form) {
  const addressNow = () => `${form.action}?${new URLSearchParams(new FormData(form))}`;
  const asked = addressNow();
  const results = (await pageOf(await fetch(asked))).getElementById(form.dataset.fills);
  if (asked !== addressNow()) return;
  if (!results) return form.submit();
  document.getElementById(results.id).replaceWith(results);
  history.replaceState(null, "", asked);
}

// A list of boxes: "Select all", how many are ticked, and buttons that wait for a tick.
for (const form of document.querySelectorAll("[data-picks]")) {
  const boxes = [...form.querySelectorAll("[name=keep]:enabled")];
  const every = form.querySelector("#every");

  const update = () => {
    const ticked = boxes.filter((box) => box.checked).length;
    form.querySelector("#total").textContent = `${ticked} ${ticked === 1 ? "memory" : "memories"} chosen`;
    every.checked = ticked > 0 && ticked === boxes.length;
    every.indeterminate = ticked > 0 && !every.checked;
    for (const button of form.querySelectorAll(".total button")) button.disabled = ticked === 0;
  };

  form.addEventListener("change", ({ target }) => {
    if (target === every) for (const box of boxes) box.checked = every.checked;
    update();
  });
  addEventListener("pageshow", update);
  update();
}

document.addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey } = event;
  const search = document.querySelector("input[type=search]");
  if (key === "Enter" && (ctrlKey || metaKey) && target.matches("textarea")) {
    target.form.requestSubmit();
  } else if (key === "/" && search && !target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  }
});
