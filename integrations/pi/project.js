// The project that a folder belongs to, by the same rule as the `hermit` command.

import { execFile } from "node:child_process";
import { basename, dirname, resolve } from "node:path";
import { promisify } from "node:util";

const MAX_SEGMENT = 100;
const MAX_OTHER_NAMES = 5;
const GIT_MS = 5000;
// Azure DevOps adds `v3/` over SSH only, and Bitbucket Server `scm/` over HTTPS only.
const HOSTS_OWN_PREFIX = /^(?:v3|scm)\/(?=.+\/.)/;
const REMOTE = /^(?:[a-z][a-z0-9+.-]*:\/\/(?:.*@)?[^/]+\/|(?:[^/]*@)?[\w.-]{2,}:(?!\/\/))([^?#]*)/i;
const AZURE =
  /(?:dev\.azure|vs-ssh\.visualstudio)\.com[:/](?:v3\/)?([^/]+)\/(?:(?!_git\/)([^/]+)\/)?(?:_git\/)?([^/]+)/;
const OLD_AZURE = /([\w-]+)\.visualstudio\.com\/(?:DefaultCollection\/)?(?:([^/]+)\/)?_git\/([^/]+)/;

export async function projectOf(folder, override) {
  if (override && !override.includes(":")) return override;
  const name = override
    ? namedByRemote(override)
    : (namedByRemote((await remotesOf(folder))[0] ?? "") ?? (await namedByFolder(folder)));
  if (!name) throw new Error("Hermit cannot name this project. Set HERMIT_PROJECT to a name such as acme/api.");
  return name;
}

/** What else this repository's memory may have been saved under. */
export async function otherNames(folder, name) {
  const names = (await remotesOf(folder)).flatMap((url) => [url, ...azureSpellings(url)]).map(namedByRemote);
  const outer = await git(folder, "rev-parse", "--show-superproject-working-tree");
  names.push(outer && (await projectOf(outer)), await namedByFolder(folder));
  const others = names.filter((other) => other && other.toLowerCase() !== name.toLowerCase());
  return [...new Set(others)].slice(0, MAX_OTHER_NAMES);
}

/** Their addresses, with `origin` first. */
async function remotesOf(folder) {
  const remotes = [...(await git(folder, "remote", "-v")).matchAll(/^(\S+)\t(.*) \(fetch\)/gm)];
  return remotes.sort((a, b) => (b[1] === "origin") - (a[1] === "origin")).map(([, , url]) => url);
}

function azureSpellings(url) {
  const [, owner, project, repository] = OLD_AZURE.exec(url) ?? AZURE.exec(url) ?? [];
  const tops = owner ? [`${owner}/`, "", "DefaultCollection/"] : [];
  return tops.map((above) => `ssh://host/${above}${project ?? repository}/${repository}`);
}

/** Only the path: the host and any credentials stay on this machine. */
function namedByRemote(url) {
  const parts = REMOTE.exec(url)?.[1].replaceAll("%20", " ").split("/");
  if (!parts) return undefined;
  const path = parts.map((part) => nameable(part.replace(/^~+/, ""))).join("/");
  const trimmed = path.replace(/^\/+|\/+$/g, "").replace(/\.git$/, "").replace(HOSTS_OWN_PREFIX, "");
  const [first = "", ...groups] = trimmed.split("/").filter((part) => part !== "_git").map((part) => part.trim());
  return nameFrom(groups.length > 0 ? [first, groups.join("-")] : [first]);
}

async function namedByFolder(folder) {
  // The common folder is the main checkout's, from any worktree.
  const common = await git(folder, "rev-parse", "--git-common-dir");
  const keptIn = resolve(folder, common);
  const top = common && basename(keptIn).startsWith(".") ? dirname(keptIn) : keptIn;
  return nameFrom([nameable(basename(top).replace(/\.git$/, "")).trim()]);
}

function nameable(part) {
  return [...part.replace(/[^\p{L}\p{M}\p{N}_.+ -]+/gu, "-")].slice(0, MAX_SEGMENT).join("");
}

function nameFrom(segments) {
  const isValid = segments.every((segment) => [...segment].length <= MAX_SEGMENT && /[\p{L}\p{N}]/u.test(segment));
  return isValid ? segments.join("/").normalize("NFC") : undefined;
}

/** When git is there but will not say, falling back on the folder would pick another project. */
export async function git(folder, ...args) {
  try {
    const { stdout } = await promisify(execFile)("git", args, { cwd: folder, timeout: GIT_MS });
    return stdout.replace(/\n$/, "");
  } catch (error) {
    if (!error.killed && !error.stderr?.includes("safe.directory")) return "";
    throw new Error("Git would not name this repository. Run `git status`, or set HERMIT_PROJECT.");
  }
}
