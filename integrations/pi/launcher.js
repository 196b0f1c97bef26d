// Runs the `hermit` command, which makes every decision and every request.

import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const RECORDED = new URL("hermit-command.json", import.meta.url);
// The hook keeps shorter limits of its own. This one is for a Python that hangs.
const HOOK_MS = 12_000;
const TOOL_MS = 30_000;

/** The answer's fields, flattened. It never throws, since Pi would take that for a denial. */
export async function hook(event, ctx, fields) {
  try {
    const given = { hook_event_name: event, session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, ...fields };
    const answer = await run(["hook", "pi"], given, { timeout: HOOK_MS });
    if (answer.systemMessage) ctx.ui.notify(answer.systemMessage, "warning");
    return answer.hookSpecificOutput ?? {};
  } catch {
    return {};
  }
}

/** Throws an error whose message is one line, fit for the model and the user. */
export async function ask(action, fields, options) {
  const { result, error, code } = await run(["plugin", action], fields, { timeout: TOOL_MS, ...options });
  if (result === undefined) throw Object.assign(new Error(error ?? "The `hermit` command failed."), { code });
  return result;
}

export function callTool(name, args, ctx, options) {
  return ask("call", { name, arguments: args, model: options?.model }, { cwd: ctx.cwd, signal: options?.signal });
}

async function run(words, given, options) {
  const [program, ...first] = existsSync(RECORDED) ? JSON.parse(readFileSync(RECORDED, "utf8")) : ["hermit"];
  const printed = await new Promise((resolve, reject) => {
    const child = execFile(program, [...first, ...words], { windowsHide: true, ...options }, (error, stdout) => {
      if (!error) resolve(stdout);
      else if (error.killed) reject(new Error("Hermit is unreachable: it did not answer in time."));
      else reject(new Error("The `hermit` command did not run. Run `hermit connect pi`."));
    });
    // The hook may answer without reading all of a large input.
    child.stdin.on("error", () => {}).end(JSON.stringify(given));
  });
  return JSON.parse(printed || "{}");
}
