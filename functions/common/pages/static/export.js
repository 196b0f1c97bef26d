// Export links. One reply holds about 6 MB, so anything larger is fetched in pages and joined here.

import { ask, report as reportIn, request } from "./requests.js";

const JOINERS = {
  md: (link) => pagesOf(link.href),
  json: async (link) => [JSON.stringify(await wholeProject(link.href))],
  account: wholeAccount,
};

let running = 0;

// The question before an account is deleted, if it is open. It offers an export, and covers the page.
const deletion = () => document.querySelector("#confirmation:has([data-export])");
const report = (text, tone) => reportIn(text, tone, deletion()?.querySelector("[data-progress]"));

// The question may have been opened after the export began.
document.addEventListener(
  "submit",
  (event) => {
    if (!running || event.target !== deletion()) return;
    event.preventDefault();
    report("Your export is still being prepared. Wait for it before you delete the account.", "warning");
  },
  { capture: true },
);

function offerDeleting(label) {
  const button = deletion()?.querySelector("button");
  if (button) Object.assign(button, { textContent: label, disabled: running > 0 });
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("[data-export]");
  if (!link) return;
  event.preventDefault();
  if (link.ariaBusy) return;
  link.ariaBusy = "true";
  running += 1;
  offerDeleting("Delete account");
  let isExported = false;
  try {
    report("Preparing your export…");
    save(await exported(link), link.download);
    isExported = true;
    report(`Exported as ${link.download}.`, "success");
  } catch (error) {
    const risk = deletion() ? " If you delete the account now, you keep no copy of its memories." : "";
    report(`Nothing was exported. ${error.message}${risk}`, "error");
  }
  running -= 1;
  offerDeleting(isExported ? "Delete account" : "Delete without an export");
  link.ariaBusy = null;
});

async function exported(link) {
  try {
    return await (await request(link.href)).blob();
  } catch (error) {
    // A large export may also run out of time, which the gateway reports as its own failure.
    if (error.status !== 413 && !(error.status >= 500)) throw error;
    return new Blob(await JOINERS[link.dataset.export](link));
  }
}

async function pagesOf(address) {
  const url = new URL(address, location);
  const pages = [];
  let cursor = "";
  do {
    url.searchParams.set("cursor", cursor);
    report(`Exporting ${url.searchParams.get("project")}, part ${pages.length + 1}…`);
    const answer = await request(url);
    pages.push(await answer.text());
    cursor = answer.headers.get("X-Next-Cursor");
  } while (cursor);
  return pages;
}

async function wholeProject(address) {
  const pages = (await pagesOf(address)).map((page) => JSON.parse(page));
  // The last page has the record of what people corrected and forgot.
  return { ...pages.at(-1), memories: pages.flatMap((page) => page.memories) };
}

async function wholeAccount(link) {
  const outline = await ask(`${link.href}?outline`);
  for (const entry of outline.projects) {
    const query = new URLSearchParams({ project: entry.project, team: entry.team ?? "" });
    Object.assign(entry, await wholeProject(`/app/project/export?${query}`));
  }
  return [JSON.stringify(outline)];
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
