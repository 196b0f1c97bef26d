// Restoring a JSON export of any size: it is cut into pages here, priced, and then sent page by page.

import { ask, credits, memories, onSubmit, report } from "./requests.js";

const PROJECT_FORMAT = "hermit-export-1";
const ACCOUNT_FORMAT = "hermit-account-export-1";
// At three bytes a character, a page still fits one request.
const PAGE_CHARACTERS = 700_000;

const choose = document.getElementById("choose");
const plan = document.getElementById("plan");
let jobs = [];

onSubmit(choose, async () => {
  if (plan.ariaBusy) return;
  plan.hidden = true;
  jobs = (await exportsIn(choose.elements.file.files[0])).map(newJob);
  for (const job of jobs) await price(job);
  plan.querySelector("ul").replaceChildren(...jobs.map((job) => job.row));
  plan.hidden = !jobs.length;
  showTotal();
  report(jobs.length ? "" : "That export holds no projects.");
});

plan.addEventListener("change", showTotal);

onSubmit(plan, async () => {
  let saved = 0;
  try {
    for (const job of ticked()) await restore(job, (count) => (saved += count));
    report(`Restored ${memories(saved)}.`, "success");
  } catch (error) {
    const kept = saved ? ` ${memories(saved)} came back before that. Restore again to carry on.` : "";
    report(error.message + kept, "error");
  }
  showTotal();
});

async function exportsIn(file) {
  const content = await file.text().then(JSON.parse).catch(() => null);
  const isExport = (one) => one?.format === PROJECT_FORMAT && Array.isArray(one.memories);
  if (content?.format === ACCOUNT_FORMAT && content.projects?.every?.(isExport)) return content.projects.map(keptPrivate);
  if (!isExport(content)) {
    throw new Error(`${file.name} is not a whole JSON export from Hermit. For a rules file, use a project's Import tab.`);
  }
  const into = choose.elements.project.value.trim();
  if (!into) return [content];
  return [{ ...content, project: into, team: into === choose.dataset.project ? choose.dataset.team : "" }];
}

/** A personal `acme/api` must not land in a team acme that was joined since the export. */
function keptPrivate(entry) {
  const isBare = !entry.team && /^[^@].*\//.test(entry.project);
  return isBare ? { ...entry, project: `@me/${entry.project}` } : entry;
}

function newJob({ project, team, memories: all }) {
  const pages = [];
  let room = 0;
  for (const memory of all) {
    const size = JSON.stringify(memory).length;
    if (size > room) {
      pages.push({ memories: [], left: 0 });
      room = PAGE_CHARACTERS;
    }
    pages.at(-1).memories.push(memory);
    room -= size;
  }
  const row = document.getElementById("project").content.firstElementChild.cloneNode(true);
  row.querySelector("strong").textContent = project;
  return { project, team, pages, row, size: all.length, box: row.querySelector("input") };
}

function send(job, page, extra) {
  const form = new FormData();
  const fields = { project: job.project ?? "", team: job.team ?? "", ...extra };
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  form.set("page", new Blob([JSON.stringify({ format: PROJECT_FORMAT, memories: page.memories })]), "page.json");
  return ask("/app/restore", form);
}

async function price(job) {
  report(`Checking ${job.project}…`);
  try {
    for (const page of job.pages) {
      const answer = await send(job, page, { check: "yes", upcoming: 0 });
      page.left = answer.new;
      job.row.querySelector("strong").textContent = answer.project;
      job.row.querySelector(".badge").hidden = !answer.shared;
      job.row.querySelector("a").href = answer.url;
    }
    settle(job, `${left(job).toLocaleString("en")} new of ${memories(job.size)}`, left(job) > 0);
  } catch (error) {
    settle(job, error.message, false);
  }
}

async function restore(job, count) {
  for (const page of job.pages) {
    while (page.left) {
      report(`Restoring ${job.project}: ${memories(left(job))} to go…`);
      const answer = await send(job, page, { upcoming: left(job) - page.left });
      page.left = answer.remaining;
      count(answer.saved);
    }
  }
  settle(job, "Restored", false);
  job.row.querySelector("a").hidden = false;
}

function settle(job, note, isDue) {
  job.row.querySelector(".hint").textContent = note;
  Object.assign(job.box, { checked: isDue, disabled: !isDue });
}

function showTotal() {
  const due = ticked().reduce((sum, job) => sum + left(job), 0);
  document.getElementById("total").textContent = `${memories(due)} for ${credits(due * choose.dataset.price)} credits`;
  plan.querySelector(".total").hidden = jobs.every((job) => job.box.disabled);
  plan.querySelector("button").disabled = !due;
}

function ticked() {
  return jobs.filter((job) => job.box.checked);
}

function left(job) {
  return job.pages.reduce((sum, page) => sum + page.left, 0);
}
