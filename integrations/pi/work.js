// During the work: what bears on a prompt, on a touched file, or on a failed command.

import { setTimeout as sleep } from "node:timers/promises";

import { Checkout } from "./checkout.js";
import { applies } from "./globs.js";
import { asMessage } from "./memory.js";
import { queryFrom, queryFromFailure } from "./privacy.js";

const RELEVANT = "hermit-relevant";
const WAIT_MS = 1900;
const MAX_EXCLUDED = 500;
const MAX_COMMAND = 5000;
const PIS_OWN_LINE = /^(?:\(no output\)|Command (?:exited with code \d+|aborted))$/gm;

/** `opening()` is the context that the conversation holds, with its scopes. Nothing is asked without one. */
export function registerWork(pi, memory, opening) {
  // By context, so that it starts afresh after a compaction.
  const asked = new WeakMap();
  const askedOf = (context) => asked.get(context) ?? asked.set(context, new Set()).get(context);

  function given(ctx) {
    const earlier = ctx.sessionManager.buildContextEntries().filter((entry) => entry.customType === RELEVANT);
    return [...opening().memories.map(({ id }) => id), ...earlier.flatMap((entry) => entry.details.ids)];
  }

  /** Undefined if there was no answer, of which the model is told nothing. */
  function ask(ctx, about) {
    const body = { ...about, exclude: given(ctx).slice(-MAX_EXCLUDED) };
    const asking = memory.relevant(ctx, body, { timeoutMs: WAIT_MS }).catch(() => undefined);
    return Promise.race([asking, sleep(WAIT_MS, undefined, { ref: false })]);
  }

  pi.on("before_agent_start", async (event, ctx) => {
    const prompt = opening() && typeof event.prompt === "string" && queryFrom(event.prompt);
    const reply = prompt && (await ask(ctx, { prompt }));
    return reply?.text ? { message: asMessage(RELEVANT, reply) } : undefined;
  });

  pi.on("turn_end", async ({ message, toolResults, entries }, ctx) => {
    const context = opening();
    if (!context || toolResults.length === 0) return undefined;
    const calls = message.content.filter((part) => part.type === "toolCall");
    const settled = askedOf(context);
    const known = new Set(given(ctx));
    const waiting = context.scopes.filter(({ id }) => !known.has(id) && !settled.has(id));
    const touched = waiting.length > 0 ? new Checkout(ctx.cwd).filesAmong(calls.flatMap(wordsOf)) : [];
    const paths = touched.filter((file) => !settled.has(file) && waiting.some((scope) => applies(scope.paths, file)));
    const error = toolResults.map((result) => failureOf(result, calls)).find((each) => each && !settled.has(each));
    const reply = (error || paths.length > 0) && (await ask(ctx, { error, paths }));
    if (!reply) return undefined;
    settled.add(error);
    if (reply.text) return { entries: [...entries, { type: "custom_message", ...asMessage(RELEVANT, reply) }] };
    // `**` stands for scopes that the server left unlisted, so it is settled file by file.
    const listed = waiting.filter((scope) => scope.paths[0] !== "**");
    const fruitless = listed.filter((scope) => paths.some((file) => applies(scope.paths, file)));
    for (const each of [...paths, ...fruitless.map(({ id }) => id)]) settled.add(each);
    return undefined;
  });
}

function wordsOf({ arguments: { path, command } }) {
  const words = String(command ?? "").slice(0, MAX_COMMAND).match(/[^\s'"|&;<>()=`:*]+/g) ?? [];
  return typeof path === "string" ? [path.replace(/^@/, ""), ...words] : words;
}

function failureOf({ isError, toolCallId, content }, calls) {
  const command = calls.find(({ id }) => id === toolCallId)?.arguments.command;
  if (!isError || typeof command !== "string") return undefined;
  const output = content.map((part) => part.text ?? "").join("\n");
  return queryFromFailure(command, output.replace(PIS_OWN_LINE, ""));
}
