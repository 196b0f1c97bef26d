// Keeps the project's memory in the conversation: as a message, since it is data and not the system's word.

import { setTimeout as sleep } from "node:timers/promises";

import { asMessage } from "./memory.js";

const MEMORY = "hermit-memory";
const OUTAGE = "hermit-outage";
const WAIT_MS = 1900;
// Long enough for a function's cold start.
const FIRST_WAIT_MS = 6000;
const LOAD_MS = 15_000;
const TOO_SLOW = { problem: "Hermit is unreachable: it did not answer in time." };
const NOT_EMPTY = "Memory could not be read, which does not mean that it is empty. Call hermit_context to load it.";

/** Returns a function that gives the context in the conversation, if there is one. */
export function registerContext(pi, memory) {
  let opening;
  let waitMs = FIRST_WAIT_MS;
  // An answer that no prompt has taken yet. One that misses its prompt is used when it comes.
  let pending;
  let hasArrived = false;
  let isStale = true;
  let session = new AbortController();

  async function load(ctx) {
    try {
      return await memory.context(ctx, { timeoutMs: LOAD_MS, signal: session.signal });
    } catch (error) {
      return { problem: error.message };
    }
  }

  function startLoading(ctx) {
    const loading = load(ctx);
    pending = loading;
    hasArrived = false;
    loading.then(({ problem }) => {
      if (pending !== loading) return;
      hasArrived = !problem;
      // A failure is not kept: the server may be back by the next prompt.
      if (problem) pending = undefined;
    });
    return loading;
  }

  /** The message that the conversation lacks, if any: compaction and /tree can take an earlier one away. */
  async function missingMessage(ctx) {
    const latest = ctx.sessionManager
      .buildContextEntries()
      .findLast((entry) => entry.customType === MEMORY || entry.customType === OUTAGE);
    if (latest?.customType === MEMORY && !isStale) return undefined;
    const loaded = await Promise.race([pending ?? startLoading(ctx), sleep(waitMs, TOO_SLOW, { ref: false })]);
    if (loaded !== TOO_SLOW) pending = undefined;
    waitMs = WAIT_MS;
    isStale = Boolean(loaded.problem);
    opening = isStale ? undefined : loaded;
    if (opening) tellIfRenamed(ctx, await memory.project(ctx), opening.project);
    const message = loaded.problem
      ? { customType: OUTAGE, content: `${loaded.problem} ${NOT_EMPTY}`, display: true }
      : asMessage(MEMORY, loaded);
    const isRepeat = loaded.problem ? latest?.customType === OUTAGE : latest?.content === message.content;
    return isRepeat ? undefined : message;
  }

  pi.on("session_start", (_event, ctx) => {
    isStale = true;
    opening = undefined;
    waitMs = FIRST_WAIT_MS;
    session = new AbortController();
    startLoading(ctx);
  });

  // A request still open would keep `pi -p` from exiting.
  pi.on("session_shutdown", () => session.abort());

  pi.on("before_agent_start", async (_event, ctx) => {
    const message = await missingMessage(ctx);
    return message && { message };
  });

  // Within a long run, too, a late answer can come in, or compaction can take the memory away.
  pi.on("turn_end", async (event, ctx) => {
    const message = event.toolResults.length > 0 && (hasArrived || !isStale) && (await missingMessage(ctx));
    return message ? { entries: [...event.entries, { type: "custom_message", ...message }] } : undefined;
  });

  pi.registerCommand("hermit", {
    description: "Show what Hermit remembers about this project",
    handler: async (_args, ctx) => {
      const { text, problem } = await load(ctx);
      ctx.ui.notify(problem ?? text, problem ? "error" : "info");
    },
  });

  return () => opening;
}

function tellIfRenamed(ctx, name, proper) {
  const [written, kept] = [name, proper].map((each) => each.toLowerCase().replace(/^@me\//, ""));
  if (written !== kept) ctx.ui.notify(`Hermit keeps the memory of ${name} in ${proper}.`, "info");
}
