// Export links. One reply holds about 6 MB, so anything larger is fetched in pages and joined here.

import { ask, report, request } from "./requests.js";

const JOINERS = {
  md: (link) => pagesOf(link.href),
  json: async (link) => [JSON.stringify(await wholeProject(link.href))],
  account: wholeAccount,
};

// On the document, as a dialog may bring a link of its own.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("[data-export]");
  if (!link) return;
  event.preventDefault();
  if (link.ariaBusy) return;
  link.ariaBusy = "true";
  try {
    report("Preparing your export…");
    save(await exported(link), link.download);
    report(`Exported as ${link.download}.`, "success");
  } catch (error) {
    report(`Nothing was exported. ${error.message}`, "error");
  }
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
  return { ...pages[0], memories: pages.flatMap((page) => page.memories), next: null };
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
