// Hermit's seven tools. They are declared here, not fetched, so that Pi has them while the server is down.

import { holdsSecret, withoutSecrets } from "./privacy.js";

const string = (description) => ({ type: "string", description });
const text = { type: "string" };
const integer = { type: "integer" };
const kind = { type: "string", enum: ["fact", "decision", "file", "preference", "note", "lesson", "procedure"] };
const project = string("Omit for the current project; @me for facts about the user");
const boolean = { type: "boolean" };
const details = {
  kind,
  pinned: boolean,
  expires: string("Last valid date (YYYY-MM-DD), or never"),
  paths: string("Globs separated by commas, if it holds only for those files"),
};

const TOOLS = [
  {
    name: "hermit_context",
    description: "Load a project's saved memory. The current project's is already in the conversation.",
    properties: {
      project,
      max_tokens: integer,
      budget: { type: "string", enum: ["auto", "full", "digest"] },
      task: string("What you are about to do"),
      paths: string("The files in hand, separated by commas"),
    },
  },
  {
    name: "hermit_remember",
    description: "Save one lasting statement for all the user's agents. Never secrets or transcripts.",
    properties: {
      text: string("Self-contained, up to 2000 characters"),
      project,
      replaces: string("Id of the memory that this corrects"),
      handoff: { ...boolean, description: "True for where unfinished work stands" },
      ...details,
    },
    required: ["text"],
    advice:
      "Save lasting facts, decisions and preferences with hermit_remember as you work, unasked: " +
      "a correction or failure as kind lesson, the way a problem was solved as kind procedure. " +
      "Before you stop with work unfinished, save where it stands with handoff.",
  },
  {
    name: "hermit_recall",
    description: "Search the user's long-term memory by keywords or meaning.",
    properties: {
      query: string("Words, or an id; omit for the newest"),
      project: string("Omit to search every project"),
      kind,
      limit: integer,
      since: string("A date or a time"),
    },
    advice: "Search with hermit_recall before asking the user something they may have said before.",
  },
  {
    name: "hermit_update",
    description: "Change a memory's text or kind, or pin it. Never secrets.",
    properties: { id: text, text, version: integer, ...details },
    required: ["id"],
  },
  {
    name: "hermit_forget",
    description: "Delete one memory for good, by its id.",
    properties: { id: text },
    required: ["id"],
  },
  { name: "hermit_projects", description: "List the user's projects.", properties: {} },
  {
    name: "hermit_import",
    description: "Turn a rules file (CLAUDE.md, AGENTS.md) into memories.",
    properties: {
      text: string("The file's contents, up to 200 KB"),
      filename: text,
      project,
      dry_run: boolean,
      commands: { ...boolean, description: "Keep shell blocks" },
    },
    required: ["text"],
  },
];

export const SAVING_TOOLS = ["hermit_remember", "hermit_update"];

export function registerTools(pi, server, currentProject) {
  for (const { name, description, properties, required = [], advice } of TOOLS) {
    pi.registerTool({
      name,
      label: name.replace("hermit_", "Hermit "),
      description,
      promptSnippet: description,
      promptGuidelines: advice ? [advice] : [],
      parameters: { type: "object", properties, required },
      // Pi's way to report a failed tool to the model is to throw.
      async execute(_id, given, signal, _onUpdate, ctx) {
        const args = Object.fromEntries(Object.keys(properties).map((key) => [key, given[key]]));
        if (properties.project === project) args.project ||= await currentProject(ctx);
        const answer = await following(server, name, fitToSend(name, args, ctx.model?.id), { signal });
        return { content: [{ type: "text", text: answer }], details: {} };
      },
    });
  }
}

/** A tool's refusal is only words, so the server is asked whether the name leads to a team's project. */
async function following(server, name, args, limits) {
  try {
    return await server.tool(name, args, limits);
  } catch (error) {
    if (!error.isRefusal || !args.project) throw error;
    const { project } = await server.ofProject(args.project, "repositories", undefined, limits).catch(() => args);
    if (project.toLowerCase() === args.project.toLowerCase()) throw error;
    const answer = await server.tool(name, { ...args, project }, limits);
    return `The memory of ${args.project} is kept in ${project}. ${answer}`;
  }
}

function fitToSend(name, args, model) {
  if (SAVING_TOOLS.includes(name)) {
    if (holdsSecret(args.text ?? "")) {
      throw new Error("That looks like a credential, so it was not sent. Save where it is kept instead.");
    }
    // Pinning a memory does not make this model its author.
    return args.text ? { ...args, model: model?.slice(-100) } : args;
  }
  const cleaned = (value) => (typeof value === "string" ? withoutSecrets(value) : value);
  return Object.fromEntries(Object.entries(args).map(([key, value]) => [key, cleaned(value)]));
}
