// What only this machine knows about the session's folder.

import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";

import { git } from "./project.js";

const RULES_FILES = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"];
const NESTED_FILE = /^[^\s$]+\/[^\s/]+\.\w+$/;
// A file under one of these is the project's own, even where the whole folder has gone.
const IN_SOURCE_FOLDER = /^(?:apps?|cmd|docs|internal|lib|packages|pkg|scripts|src|tests?)\//;
const PLACEHOLDER =
  /(?<![a-z])(?:foo|bar|baz|example|your|my|some|specific|name|path\/to|x{3,}|y{4})(?![a-z])|\/(?:test_)?(?:file|module)\.|\.\./i;
const MAX_FILES = 20;

export class Checkout {
  #folder;
  #above;

  constructor(folder) {
    this.#folder = folder;
    const above = [folder];
    while (dirname(above[0]) !== above[0] && !existsSync(join(above[0], ".git"))) above.unshift(dirname(above[0]));
    this.#above = existsSync(join(above[0], ".git")) ? above : [folder];
  }

  get paths() {
    return this.#fromRoot([this.#folder]);
  }

  /** Pi names each rules file that it has read in its system prompt. */
  loaded(systemPrompt) {
    const files = this.#above.flatMap((folder) => RULES_FILES.map((name) => join(folder, name)));
    const read = files.filter((file) => systemPrompt.includes(file) && isFile(file));
    return this.#fromRoot(read.flatMap((file) => [file, realpathSync(file)]));
  }

  filesAmong(words) {
    return this.#fromRoot(words.map((word) => resolve(this.#folder, word)).filter(isFile)).slice(0, MAX_FILES);
  }

  /** Only files under a folder of this repository, which git neither ignores nor has further down. */
  async missing(mentions) {
    const [root] = this.#above;
    const missing = [];
    if (!existsSync(join(root, ".git"))) return missing;
    for (const path of mentions.filter((mention) => NESTED_FILE.test(mention) && !PLACEHOLDER.test(mention))) {
      const isOwn = IN_SOURCE_FOLDER.test(path) || existsSync(join(root, path.split("/")[0]));
      if (!isOwn || existsSync(join(root, path))) continue;
      const excuse = (await git(root, "ls-files", "--", `*/${path}`)) || (await git(root, "check-ignore", "--", path));
      if (!excuse) missing.push(path);
    }
    return missing;
  }

  #fromRoot(paths) {
    const within = paths.map((path) => relative(this.#above[0], path).replaceAll("\\", "/"));
    return [...new Set(within.filter((path) => path && !path.startsWith("../") && !isAbsolute(path)))];
  }
}

function isFile(path) {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
