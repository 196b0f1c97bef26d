// Fills the user's profile from their own answers. No model is involved, so nothing is paraphrased.

import { callTool } from "./launcher.js";

const PROFILE = "@me";
const QUESTIONS = [
  { ask: "What should agents call you?", label: "The user's name", kind: "fact" },
  { ask: "What do you work on, and in what role?", label: "The user's work", kind: "fact" },
  { ask: "Which languages and tools do you prefer?", label: "Preferred languages and tools", kind: "preference" },
  { ask: "How should answers be written?", label: "Preferred style of answers", kind: "preference" },
  { ask: "How do you like to test, review and commit?", label: "Preferred way of working", kind: "preference" },
  { ask: "What should agents never do?", label: "What agents should never do", kind: "preference" },
];

export function registerInterview(pi) {
  pi.registerCommand("hermit-interview", {
    description: "Answer six questions to fill your Hermit profile (@me)",
    handler: async (_args, ctx) => {
      if (!ctx.hasUI) return console.error("/hermit-interview needs an interactive session.");
      const saved = [];
      try {
        await interview(ctx, saved);
        ctx.ui.notify(summary(saved), "info");
      } catch (error) {
        ctx.ui.notify(`${error.message} ${summary(saved)}`, "error");
      }
      if (saved.length === 0) return;
      const content = `The user just added this to their Hermit profile:\n${saved.join("\n")}`;
      pi.sendMessage({ customType: "hermit-profile", content, display: false }, { deliverAs: "nextTurn" });
    },
  });
}

/** Each answer is saved as it is given, so stopping halfway loses nothing. */
async function interview(ctx, saved) {
  const profile = await callTool("hermit_context", { project: PROFILE, budget: "full" }, ctx);
  for (let index = 0; index < QUESTIONS.length; ) {
    const { ask, label, kind } = QUESTIONS[index];
    const [, replaces, earlier] = profile.match(new RegExp(`^\\[(\\w+)\\] ${label}: (.*)`, "m")) ?? [];
    const hint = earlier ? `Enter keeps: ${earlier}` : "Enter skips";
    const answer = (await ctx.ui.input(`${index + 1}/${QUESTIONS.length} ${ask} (${hint})`))?.trim();
    if (answer === undefined) return;
    const text = `${label}: ${answer}`;
    try {
      if (answer) await callTool("hermit_remember", { project: PROFILE, text, kind, replaces }, ctx);
    } catch (error) {
      if (error.code !== "secret") throw error;
      ctx.ui.notify(error.message, "warning");
      continue;
    }
    if (answer) saved.push(text);
    index += 1;
  }
}

function summary(saved) {
  return `Saved ${saved.length} ${saved.length === 1 ? "answer" : "answers"} to ${PROFILE}.`;
}
