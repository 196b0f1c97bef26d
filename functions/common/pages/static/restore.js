// Restoring a JSON export of any size: it is cut into pages here, priced, and then sent page by page.

import { ask, costOf, credits, memories, onSubmit, report } from "./requests.js";

const PROJECT_FORMAT = "hermit-export-1";
const ACCOUNT_FORMAT = "hermit-account-export-1";
// At three bytes a character, a page still fits one request.
const PAGE_CHARACTERS = 700_000;
const PAGE_MEMORIES = 2000;

const choose = document.getElementById("choose");
const plan = document.getElementById("plan");
let jobs = [];
let balance = null;
let choices = 0;

choose.addEventListener("input", () => {
  choices += 1;
  plan.hidden = true;
  if (!plan.ariaBusy) report("");
});

onSubmit(choose, async () => {
  if (plan.ariaBusy) return;
  plan.hidden = true;
  const chosen = choices;
  jobs = (await exportsIn(choose.elements.file.files[0])).map(newJob);
  for (const job of jobs) await price(job);
  if (chosen !== choices) return report("");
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
  const content = await textOf(file).then(JSON.parse).catch(() => null);
  const isExport = (one) => one?.format === PROJECT_FORMAT && Array.isArray(one.memories);
  const exports = content?.format === ACCOUNT_FORMAT && content.projects?.every?.(isExport) ? content.projects : [content];
  if (!exports.every(isExport)) {
    throw new Error(`${file.name} is not a whole JSON export from Hermit. For a rules file, use a project's Import tab.`);
  }
  const into = choose.elements.project.value.trim();
  if (into && exports.length > 1) throw new Error(`${file.name} holds several projects. Leave “Restore into” empty.`);
  const share = choose.elements.share.checked;
  const team = share && into === choose.dataset.project ? choose.dataset.team : "";
  const beside = exports.map((one) => one.project).filter((name) => name?.startsWith?.("@"));
  return exports.map((one) => ({ exported: one, project: into || one.project, team, share, beside }));
}

/** Unlike `file.text()`, a reader heeds the mark that PowerShell puts on a redirected export. */
function textOf(file) {
  return new Promise((resolve, reject) => {
    Object.assign(new FileReader(), { onload: ({ target }) => resolve(target.result), onerror: reject }).readAsText(file);
  });
}

function newJob(job) {
  const all = job.exported.memories;
  const pages = [];
  let room = 0;
  for (const [offset, memory] of all.entries()) {
    const size = JSON.stringify(memory).length;
    if (size > room || pages.at(-1).memories.length === PAGE_MEMORIES) {
      pages.push({ memories: [], offset, left: 0 });
      room = PAGE_CHARACTERS;
    }
    pages.at(-1).memories.push(memory);
    room -= size;
  }
  const row = document.getElementById("project").content.firstElementChild.cloneNode(true);
  row.querySelector("strong").textContent = job.project;
  return { ...job, pages, row, size: all.length, box: row.querySelector("input") };
}

async function send(job, page, extra) {
  const form = new FormData();
  const fields = { project: job.project ?? "", team: job.team, offset: page.offset, ...extra };
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  if (job.share) form.set("share", "yes");
  for (const name of job.beside) form.append("beside", name);
  // The record of what people corrected and forgot refers to the memories, so it follows the last of them.
  const sync = !extra.check && page === job.pages.at(-1) ? job.exported.sync : undefined;
  form.set("page", new Blob([JSON.stringify({ ...job.exported, memories: page.memories, sync })]), "page.json");
  const answer = await ask("/app/restore", form);
  balance = answer.balance;
  const shown = document.querySelector('.who a[href="/app/credit"]');
  if (shown && balance !== null) shown.textContent = `${credits(balance)} credits`;
  return answer;
}

async function price(job) {
  report(`Checking ${job.project}…`);
  try {
    const notices = new Set();
    for (const page of job.pages) {
      const answer = await send(job, page, { check: "yes", upcoming: left(job) });
      page.left = answer.new;
      Object.assign(job, { payer: answer.team, shortfall: answer.shortfall });
      for (const notice of answer.notices) notices.add(notice);
      job.row.querySelector("strong").textContent = answer.project;
      job.row.querySelector(".badge").hidden = !answer.shared;
      job.row.querySelector("a").href = answer.url;
    }
    const count = `${left(job).toLocaleString("en")} new of ${memories(job.size)}`;
    if (hasRecord(job) && !left(job)) notices.add("It also records which imported rules were corrected or forgotten");
    settle(job, [count, ...notices].join(". "), left(job) > 0 || hasRecord(job));
  } catch (error) {
    settle(job, error.message, false);
  }
}

async function restore(job, count) {
  for (const page of job.pages) {
    for (let isDue = page.left || (hasRecord(job) && page === job.pages.at(-1)); isDue; isDue = page.left) {
      report(`Restoring ${job.project}: ${memories(left(job))} to go…`);
      const answer = await send(job, page, { upcoming: dueFrom(job.payer) - page.left });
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
  document.getElementById("total").textContent = memories(due) + costOf(due, choose);
  plan.querySelector(".total").hidden = jobs.every((job) => job.box.disabled);
  const warning = shortfall();
  report(warning, "warning", document.getElementById("shortfall"));
  plan.querySelector("button").disabled = !ticked().length || Boolean(warning);
}

function shortfall() {
  const own = Math.round(dueFrom(null) * choose.dataset.price * 100) / 100;
  if (balance === null || own <= balance) return ticked().find((job) => job.payer && job.shortfall)?.shortfall ?? "";
  return `Your own projects cost ${credits(own)} credits, and you have ${credits(balance)}. Untick some, or add credit first.`;
}

/** `payer` is a team, or null for this account. */
function dueFrom(payer) {
  return ticked().reduce((sum, job) => sum + (job.payer === payer ? left(job) : 0), 0);
}

function ticked() {
  return jobs.filter((job) => job.box.checked);
}

function hasRecord(job) {
  return Boolean(job.exported.sync && job.pages.length);
}

function left(job) {
  return job.pages.reduce((sum, page) => sum + page.left, 0);
}
