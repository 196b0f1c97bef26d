// Comforts for every page of the app. Each form also works without them.

const address = new URL(location);
if (address.searchParams.has("done")) {
  // A reload must not announce the change again.
  for (const name of ["done", "count"]) address.searchParams.delete(name);
  history.replaceState(null, "", address);
}
if (document.querySelector("[data-posted]") && document.referrer.startsWith(`${origin}/`)) {
  // Nor may it send the form again, which would make a second key or pay for a second preview.
  history.replaceState(null, "", document.referrer);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  if ("asks" in form.dataset) {
    event.preventDefault();
    askInDialog(form).catch(() => form.submit());
  } else if (form.dataset.swaps) {
    event.preventDefault();
    swapInPlace(form).catch(() => form.submit());
  }
});

// The Back button may bring a page back just as it was left.
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

async function send(form) {
  const answer = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
  return new DOMParser().parseFromString(await answer.text(), "text/html");
}

/** For a form that is safe to repeat: redraws only its row, so the list keeps its scroll position. */
async function swapInPlace(form) {
  const row = (await send(form)).getElementById(form.dataset.swaps);
  if (!row) return form.submit();
  document.getElementById(row.id).replaceWith(row);
  row.querySelector("[data-swaps] button").focus();
}

/** Unconfirmed, the form changes nothing and is answered with the question, which is shown in place. */
async function askInDialog(form) {
  const question = (await send(form)).getElementById("confirmation");
  if (!question) return form.submit();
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
  form.ariaBusy = null;
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submits]")) target.form.requestSubmit();
});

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
