// Requests that the app's scripts make, and how their progress is shown.

const LONGEST_WAIT_SECONDS = 60;

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** A successful response. Waits out the rate limit; any other refusal is thrown in the server's own words. */
export async function request(url, body) {
  const headers = { Accept: "application/json", "X-CSRF-Token": document.querySelector("[data-csrf]").dataset.csrf };
  const isJson = body && !(body instanceof FormData);
  if (isJson) headers["Content-Type"] = "application/json";
  const options = { method: body ? "POST" : "GET", headers, body: isJson ? JSON.stringify(body) : body };
  for (;;) {
    const answer = await fetch(url, options).catch(() => {
      throw new Error("Hermit could not be reached. Check your connection and try again.");
    });
    if (answer.ok) return answer;
    const wait = Number(answer.headers.get("Retry-After")) || 5;
    if (answer.status !== 429 || wait > LONGEST_WAIT_SECONDS) {
      const refusal = await answer.json().catch(() => null);
      const message = refusal?.error?.message ?? `Hermit answered with status ${answer.status}. Try again.`;
      throw Object.assign(new Error(message), { status: answer.status });
    }
    await pause(wait);
  }
}

export const ask = async (url, body) => (await request(url, body)).json();

/** `tone` is info, success, warning or error. */
export function report(text, tone = "info", notice = document.getElementById("progress")) {
  notice.className = `notice ${tone}`;
  // What is to be typed comes between backticks.
  const words = document.createElement("div");
  for (const [place, part] of text.split(/`([^`]+)`/).entries()) {
    words.append(place % 2 ? Object.assign(document.createElement("code"), { textContent: part }) : part);
  }
  notice.replaceChildren(...(text ? [words] : []));
  if (text) notice.scrollIntoView({ block: "nearest" });
}

/** Runs `work` for each submission of the form, one at a time, and reports what it throws. */
export function onSubmit(form, work) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    await work().catch((error) => report(error.message, "error"));
    form.ariaBusy = null;
  });
}

export const memories = (count) => `${count.toLocaleString("en")} ${count === 1 ? "memory" : "memories"}`;
export const credits = (amount) => amount.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** The end of a sentence. Where metering is off, the form carries no price. */
export const costOf = (writes, { dataset }) => (dataset.price ? ` for ${credits(writes * dataset.price)} credits` : "");
