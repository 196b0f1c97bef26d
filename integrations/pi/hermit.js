// Hermit for Pi: the project's memory at the start and during the work, the tools, reminders to save, and an interview.

import { registerContext } from "./context.js";
import { registerInterview } from "./interview.js";
import { Memory } from "./memory.js";
import { registerNudges } from "./nudges.js";
import { Server } from "./server.js";
import { readSettings } from "./settings.js";
import { registerTools } from "./tools.js";
import { registerWork } from "./work.js";

export default function hermit(pi) {
  const settings = readSettings(process.env);
  const server = new Server(settings);
  const memory = new Memory(server, settings.project);

  const opening = registerContext(pi, memory);
  if (!settings.isStartOnly) registerWork(pi, memory, opening);
  registerTools(pi, server, (ctx) => memory.project(ctx));
  registerNudges(pi, server);
  registerInterview(pi, server);
}
