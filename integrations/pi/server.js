// Calls to Hermit's tools, behind a circuit breaker. Every error's message is one line for model and user.

const FAILURES_BEFORE_PAUSE = 5;
const PAUSE_SECONDS = 120;
const TIMEOUT_MS = 30_000;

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

  async tool(name, args, { signal, timeoutMs = TIMEOUT_MS } = {}) {
    if (this.#settings.problem) throw new Error(this.#settings.problem);
    if (Date.now() < this.#pausedUntil) {
      throw new Error(`${this.#reason} Requests are paused for up to ${PAUSE_SECONDS} seconds.`);
    }
    let result;
    try {
      const limit = AbortSignal.timeout(timeoutMs);
      result = await this.#call({ name, arguments: args }, signal ? AbortSignal.any([signal, limit]) : limit);
    } catch (error) {
      if (signal?.aborted) throw new Error("Cancelled.");
      this.#failed(error.message);
      throw error;
    }
    this.#failures = 0;
    const text = result.content.map((part) => part.text).join("\n");
    if (result.isError) throw new Error(text);
    return text;
  }

  async #call(params, signal) {
    const { url, key } = this.#settings;
    const unreachable = (why) => new Error(`Hermit is unreachable at ${url}: ${why}`);
    let response, body;
    try {
      response = await fetch(`${url}/mcp`, {
        method: "POST",
        headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json", Accept: "application/json" },
        body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
        redirect: "manual",
        signal,
      });
      body = await response.text();
    } catch (error) {
      throw unreachable(signal.aborted ? "it did not answer in time." : `${error.cause?.code ?? error.message}.`);
    }
    const reply = parsed(body);
    if (response.ok && Array.isArray(reply?.result?.content)) return reply.result;
    const message = reply?.error?.message;
    if (typeof message !== "string") throw unreachable(`something else answered (HTTP ${response.status}).`);
    throw response.status >= 500 ? unreachable(message) : new Error(`Hermit refused: ${message}`);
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
