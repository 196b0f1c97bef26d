// Settings come from the environment, and the address and key otherwise from `hermit login`.

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const DEFAULT_URL = "http://127.0.0.1:4376";
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?(?:\/|$)/;
const ADDRESS = /^(https?:\/\/(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?)((?:\/[\w.~-]*)*)$/i;

/** `problem` says why the settings cannot be used. */
export function readSettings(environment) {
  const given = (name) => environment[`HERMIT_${name}`]?.trim();
  const saved = savedLogin(environment);
  const url = originOf(given("URL") || saved.url || DEFAULT_URL);
  // A saved key goes only to the server that it was saved for.
  const key = given("KEY")?.replace(/^Bearer /, "") || (url === saved.url ? saved.key : "");
  const isStartOnly = existsSync(new URL("start-only", import.meta.url));
  return { url, key, project: given("PROJECT"), isStartOnly, problem: problemWith(url, key) };
}

/** Empty if it is no address. People paste the MCP, API or app address as often as the origin. */
function originOf(written) {
  const scheme = written.includes("://") ? "" : LOOPBACK.test(written) ? "http://" : "https://";
  const [, origin = "", path = ""] = ADDRESS.exec(scheme + written) ?? [];
  return origin.toLowerCase() + path.replace(/\/+$/, "").replace(/\/(mcp|api\/v1|app)$/, "");
}

function savedLogin(environment) {
  try {
    const folder = environment.XDG_CONFIG_HOME || join(homedir(), ".config");
    const { url, key } = JSON.parse(readFileSync(join(folder, "hermit", "login.json"), "utf8"));
    return typeof url === "string" && typeof key === "string" ? { url, key } : {};
  } catch {
    return {};
  }
}

function problemWith(url, key) {
  if (!url) return `HERMIT_URL must be a plain address, such as ${DEFAULT_URL}.`;
  if (!/^[!-~]+$/.test(key)) return "Hermit needs an API key: set HERMIT_KEY, or run `hermit login`.";
  return undefined;
}
