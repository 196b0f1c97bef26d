// Reminds the model to save what it has learned. The review is the model's own: Hermit sees no conversation.

import { SAVING_TOOLS } from "./tools.js";

const PROMPTS = 10;
const TOOL_CALLS = 15;

const REVIEW =
  "Look back over the work since you last saved a memory. With hermit_remember, save each correction from " +
  "the user, failure or tool quirk as kind `lesson`, and the way you solved a hard problem as kind " +
  "`procedure`. If the work may outlast this session, save where it stands with `handoff`. If nothing will " +
  "matter later, save nothing. Then carry on.";
const CORRECTED =
  "The user may just have corrected you. If the correction will hold in later sessions, save it now " +
  "with hermit_remember as kind `lesson`. Then carry on.";
const CORRECTION = new RegExp(
  [
    String.raw`^(?:no|nope|wrong)\s*[,.!:;—-]\s*(?!thank)\S`,
    String.raw`^(?:actually,|don['’]?t (?!worry)|do not |never (?!mind)|stop \w+ing\b)`,
    String.raw`\b(?:that['’]?s|that is|this is) (?:wrong|incorrect|not (?:right|what))`,
    String.raw`\b(?:i (?:already )?(?:told you|said)|from now on|you should(?:n['’]?t| not)? have)\b`,
  ].join("|"),
  "i",
);

export function registerNudges(pi, server) {
  let prompts = 0;
  let toolCalls = 0;

  function restart() {
    prompts = toolCalls = 0;
  }

  function nudge(advice) {
    if (!server.isUsable || !pi.getActiveTools().includes("hermit_remember")) return undefined;
    restart();
    return { customType: "hermit-nudge", content: `<hermit-reminder>${advice}</hermit-reminder>`, display: false };
  }

  pi.on("session_start", restart);

  pi.on("before_agent_start", (event) => {
    if (typeof event.prompt !== "string") return undefined;
    prompts += 1;
    const isCorrection = CORRECTION.test(event.prompt.trim());
    const message = prompts >= PROMPTS ? nudge(REVIEW) : isCorrection && nudge(CORRECTED);
    return message ? { message } : undefined;
  });

  // Only after tool results: the model is about to be called anyway, so a nudge adds no request.
  pi.on("turn_end", ({ toolResults, entries }) => {
    toolCalls += toolResults.length;
    if (toolResults.some((result) => SAVING_TOOLS.includes(result.toolName) && !result.isError)) restart();
    const message = toolResults.length > 0 && toolCalls >= TOOL_CALLS && nudge(REVIEW);
    return message ? { entries: [...entries, { type: "custom_message", ...message }] } : undefined;
  });
}
