// Hermit for OpenCode: its events go to `hermit hook opencode`, which makes every decision and every request.

import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const RECORDED = new URL("hermit-command.json", import.meta.url);
// The hook keeps shorter limits of its own. This one is for a Python that hangs.
const LIMITS = { timeout: 12_000, windowsHide: true };

/** What the command printed. It never throws, since OpenCode would take that for a denial. */
function run(words, given) {
  return new Promise((resolve) => {
    const [program, ...first] = existsSync(RECORDED) ? JSON.parse(readFileSync(RECORDED, "utf8")) : ["hermit"];
    const child = execFile(program, [...first, ...words], LIMITS, (_error, stdout) => resolve(stdout));
    child.stdin.on("error", () => {}).end(JSON.stringify(given ?? {}));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

export const Hermit = async ({ client, directory }) => {
  // By id: `parent` for a subagent, the `source` of a start that is due, and the text that is `unsaid`.
  const sessions = new Map();

  function sessionOf(id) {
    // One that this process did not create is being resumed.
    if (!sessions.has(id)) sessions.set(id, { id, source: "resume", unsaid: [] });
    return sessions.get(id);
  }

  async function hook(event, session, fields) {
    const ids = session.parent ? { session_id: session.parent, agent_id: session.id } : { session_id: session.id };
    const answer = await run(["hook", "opencode"], { hook_event_name: event, cwd: directory, ...ids, ...fields });
    const body = { message: answer.systemMessage, variant: "warning" };
    if (body.message) client.tui.showToast({ body }).catch(() => {});
    session.unsaid.push(answer.hookSpecificOutput?.additionalContext);
    return answer.hookSpecificOutput ?? {};
  }

  async function started(id) {
    const session = sessionOf(id);
    const { source } = session;
    session.source = undefined;
    if (source) await hook(session.parent && source === "startup" ? "SubagentStart" : "SessionStart", session, { source });
    return session;
  }

  const said = (session) => session.unsaid.splice(0).filter(Boolean).join("\n");

  return {
    // `hermit connect` writes no key, so the saved login's is added in memory.
    async config({ mcp }) {
      if (mcp?.hermit?.oauth === false) mcp.hermit.headers ??= await run(["headers", "--url", mcp.hermit.url]);
    },

    async event({ event: { type, properties } }) {
      if (type === "session.created") {
        Object.assign(sessionOf(properties.info.id), { source: "startup", parent: properties.info.parentID });
      } else if (type === "session.compacted" || (type === "session.updated" && properties.info.revert)) {
        sessionOf(properties.sessionID).source = "compact";
      }
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await started(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      // A subagent's errand is not the person's word.
      if (!session.parent) await hook("UserPromptSubmit", session, { prompt: typed.join("\n") });
      const [text, id] = [said(session), `${parts.at(-1)?.id ?? `prt_${message.id}`}h`];
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID }, { args }) {
      const answer = await hook("PreToolUse", await started(sessionID), { tool_name: tool, tool_input: args });
      if (answer.permissionDecision === "deny") throw new Error(answer.permissionDecisionReason);
    },

    async "tool.execute.after"({ tool, sessionID, args }, result) {
      const [session, call] = [await started(sessionID), { tool_name: tool, tool_input: args }];
      // An MCP tool's result has `content` in place of `output`. An interrupted command's `exit` is null.
      const output = result.output ?? result.content?.map((part) => part.text ?? "").join("\n");
      const exit = result.metadata?.exit;
      if (exit === undefined || exit === 0) await hook("PostToolUse", session, { ...call, tool_response: output });
      else await hook("PostToolUseFailure", session, { ...call, error: `Exit code ${exit}\n${output}`, is_interrupt: !exit });
      const text = said(session);
      if (text && result.output === undefined) result.content?.push({ type: "text", text });
      else if (text) result.output += `\n\n${text}`;
    },

    async dispose() {
      const own = [...sessions.values()].filter((session) => !session.parent && !session.source);
      await Promise.all(own.map((session) => hook("SessionEnd", session)));
    },
  };
};
