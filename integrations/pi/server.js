// Requests to Hermit, behind a circuit breaker. Every error's message is one line for model and user.

const FAILURES_BEFORE_PAUSE = 5;
const PAUSE_SECONDS = 120;
const TIMEOUT_MS = 30_000;
const LOCKED_OUT = [401, 402, 429];

export class Server {
  #settings;
  #failures = 0;
  #pausedUntil = 0;
  #reason = "";

  constructor(settings) {
    this.#settings = settings;
  }

  /** False while it is known that no call would work. */
  get isUsable() {
    return !this.#settings.problem && this.#failures === 0;
  }

  async tool(name, args, limits) {
    const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
    const { result } = await this.#request("/mcp", call, (reply) => Array.isArray(reply?.result?.content), limits);
    const text = result.content.map((part) => part.text).join("\n");
    if (result.isError) throw Object.assign(new Error(text), { isRefusal: true });
    return text;
  }

  /** A GET if there is no body. */
  ofProject(project, route, body, limits) {
    const path = `/api/v1/projects/${encodeURIComponent(project)}/${route}`;
    return this.#request(path, body, (reply) => typeof reply?.project === "string", limits);
  }

  async #request(path, body, isAnswer, { signal, timeoutMs = TIMEOUT_MS } = {}) {
    if (this.#settings.problem) throw new Error(this.#settings.problem);
    if (Date.now() < this.#pausedUntil) {
      throw new Error(`${this.#reason} Requests are paused for up to ${PAUSE_SECONDS} seconds.`);
    }
    try {
      const limit = AbortSignal.timeout(timeoutMs);
      const reply = await this.#send(path, body, isAnswer, signal ? AbortSignal.any([signal, limit]) : limit);
      this.#failures = 0;
      return reply;
    } catch (error) {
      if (signal?.aborted) throw new Error("Cancelled.");
      if (!error.status || LOCKED_OUT.includes(error.status)) this.#failed(error.message);
      throw error;
    }
  }

  async #send(path, body, isAnswer, signal) {
    const { url, key } = this.#settings;
    const unreachable = (why) => new Error(`Hermit is unreachable at ${url}: ${why}`);
    let response, reply;
    try {
      response = await fetch(url + path, {
        method: body ? "POST" : "GET",
        headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json", Accept: "application/json" },
        body: JSON.stringify(body),
        redirect: "manual",
        signal,
      });
      reply = parsed(await response.text());
    } catch (error) {
      throw unreachable(signal.aborted ? "it did not answer in time." : `${error.cause?.code ?? error.message}.`);
    }
    if (response.ok && isAnswer(reply)) return reply;
    const { status } = response;
    const message = reply?.error?.message;
    if (typeof message !== "string") throw unreachable(`something else answered (HTTP ${status}).`);
    throw status >= 500 ? unreachable(message) : Object.assign(new Error(`Hermit refused: ${message}`), { status });
  }

  #failed(reason) {
    this.#failures += 1;
    if (this.#failures < FAILURES_BEFORE_PAUSE) return;
    this.#reason = reason;
    this.#pausedUntil = Date.now() + PAUSE_SECONDS * 1000;
  }
}

function parsed(body) {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
