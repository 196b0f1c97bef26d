// Hermit for Pi: the project's memory before the first prompt, the tools, reminders to save, and an interview.

import { registerContext } from "./context.js";
import { registerInterview } from "./interview.js";
import { registerNudges } from "./nudges.js";
import { projectOf } from "./project.js";
import { Server } from "./server.js";
import { readSettings } from "./settings.js";
import { registerTools } from "./tools.js";

export default function hermit(pi) {
  const settings = readSettings(process.env);
  const server = new Server(settings);
  const projects = new Map();
  const currentProject = async ({ cwd }) => {
    if (!projects.has(cwd)) projects.set(cwd, await projectOf(cwd, settings.project));
    return projects.get(cwd);
  };

  registerContext(pi, server, currentProject);
  registerTools(pi, server, currentProject);
  registerNudges(pi, server);
  registerInterview(pi, server);
}
