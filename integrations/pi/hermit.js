// Hermit for Pi: its events go to `hermit hook pi`, and it gains the tools and an interview.

import { registerInterview } from "./interview.js";
import { ask, callTool, hook } from "./launcher.js";

const MEMORY = "hermit-memory";

export default async function hermit(pi) {
  passEvents(pi);
  registerInterview(pi);
  pi.registerCommand("hermit", {
    description: "Show what Hermit remembers about this project",
    handler: (_args, ctx) =>
      callTool("hermit_context", {}, ctx).then(
        (text) => ctx.ui.notify(text, "info"),
        (error) => ctx.ui.notify(error.message, "error"),
      ),
  });
  try {
    for (const tool of await ask("tools", {})) registerTool(pi, tool);
  } catch (error) {
    pi.on("session_start", (_event, ctx) => ctx.ui.notify(error.message, "error"));
  }
}

function registerTool(pi, tool) {
  pi.registerTool({
    ...tool,
    label: tool.name.replace("hermit_", "Hermit "),
    promptSnippet: tool.description,
    // Pi's way to report a failed tool to the model is to throw.
    async execute(_id, args, signal, _onUpdate, ctx) {
      const text = await callTool(tool.name, args, ctx, { signal, model: ctx.model?.id });
      return { content: [{ type: "text", text }], details: {} };
    },
  });
}

function passEvents(pi) {
  // The start waits for the model's next request: what is given to a session that then ends would be lost.
  let source;
  let unsaid = [];

  async function pass(event, ctx, fields) {
    if (source) {
      const starting = hook("SessionStart", ctx, { source });
      source = undefined;
      const { additionalContext } = await starting;
      unsaid.push(additionalContext);
    }
    const answer = await hook(event, ctx, fields);
    unsaid.push(answer.additionalContext);
    return answer;
  }

  /** A message, since memory is data and not the system's word. No memory can close the fence. */
  function message() {
    const text = unsaid.filter(Boolean).join("\n").replace(/<(?=\s*\/?\s*hermit-)/gi, "‹");
    unsaid = [];
    return text && { customType: MEMORY, content: `<${MEMORY}>\n${text}\n</${MEMORY}>`, display: false };
  }

  pi.on("session_start", (_event, ctx) => {
    const hasMemory = ctx.sessionManager.buildContextEntries().some((entry) => entry.customType === MEMORY);
    source = hasMemory ? "resume" : "startup";
    unsaid = [];
  });
  for (const name of ["session_compact", "session_tree"]) {
    pi.on(name, () => {
      source = "compact";
    });
  }
  pi.on("session_shutdown", (_event, ctx) => hook("SessionEnd", ctx));

  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    await pass("UserPromptSubmit", ctx, { prompt });
    const added = message();
    return added ? { message: added } : undefined;
  });

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    const answer = await pass("PreToolUse", ctx, { tool_name: toolName, tool_input: input });
    return answer.permissionDecision === "deny" ? { block: true, reason: answer.permissionDecisionReason } : undefined;
  });

  pi.on("tool_result", async ({ toolName, input, content, isError }, ctx) => {
    const output = content.map((part) => part.text ?? "").join("\n");
    const outcome = isError ? { error: output, is_interrupt: Boolean(ctx.signal?.aborted) } : { tool_response: output };
    await pass(isError ? "PostToolUseFailure" : "PostToolUse", ctx, { tool_name: toolName, tool_input: input, ...outcome });
  });

  // Only after tool results: the model is about to be called anyway, so this adds no request.
  pi.on("turn_end", ({ toolResults, entries }) => {
    const added = toolResults.length > 0 && message();
    return added ? { entries: [...entries, { type: "custom_message", ...added }] } : undefined;
  });
}
