// Fills the user's profile from their own answers. No model is involved, so nothing is paraphrased.

import { holdsSecret } from "./privacy.js";

const PROFILE = "@me";
const QUESTIONS = [
  { ask: "What should agents call you?", label: "The user's name", kind: "fact" },
  { ask: "What do you work on, and in what role?", label: "The user's work", kind: "fact" },
  { ask: "Which languages and tools do you prefer?", label: "Preferred languages and tools", kind: "preference" },
  { ask: "How should answers be written?", label: "Preferred style of answers", kind: "preference" },
  { ask: "How do you like to test, review and commit?", label: "Preferred way of working", kind: "preference" },
  { ask: "What should agents never do?", label: "What agents should never do", kind: "preference" },
];

export function registerInterview(pi, server) {
  pi.registerCommand("hermit-interview", {
    description: "Answer six questions to fill your Hermit profile (@me)",
    handler: async (_args, ctx) => {
      if (!ctx.hasUI) return console.error("/hermit-interview needs an interactive session.");
      const saved = [];
      try {
        await interview(server, ctx.ui, saved);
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
async function interview(server, ui, saved) {
  const profile = await server.tool("hermit_context", { project: PROFILE, budget: "full" });
  for (const [index, { ask, label, kind }] of QUESTIONS.entries()) {
    const [, replaces, earlier] = profile.match(new RegExp(`^\\[(\\w+)\\] ${label}: (.*)`, "m")) ?? [];
    const hint = earlier ? `Enter keeps: ${earlier}` : "Enter skips";
    const answer = await answerTo(ui, `${index + 1}/${QUESTIONS.length} ${ask} (${hint})`);
    if (answer === undefined) return;
    if (!answer) continue;
    const text = `${label}: ${answer}`;
    await server.tool("hermit_remember", { project: PROFILE, text, kind, replaces });
    saved.push(text);
  }
}

async function answerTo(ui, question) {
  for (;;) {
    const answer = (await ui.input(question))?.trim();
    if (!answer || !holdsSecret(answer)) return answer;
    ui.notify("That looks like a credential, so it was not sent.", "warning");
  }
}

function summary(saved) {
  return `Saved ${saved.length} ${saved.length === 1 ? "answer" : "answers"} to ${PROFILE}.`;
}
