// One session of the official TypeScript client. Arguments: the SDK's generation, the URL, the rules file.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const [generation, url, rulesFile] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport } =
  generation === "1"
    ? {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      }
    : await import("@modelcontextprotocol/client");

const options = generation === "1" ? {} : { versionNegotiation: { mode: "auto" } };
const client = new Client({ name: "test", version: "1" }, options);
const requestInit = { headers: { Authorization: `Bearer ${process.env.HERMIT_KEY}` } };
const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit });
await client.connect(transport);

async function call(name, args) {
  const result = await client.callTool({ name: `hermit_${name}`, arguments: args });
  assert(!result.isError, result.content[0].text);
  return result.content[0].text;
}
const idIn = (text) => text.match(/\[([0-9a-f]{8})\]/)[1];

assert.equal((await client.listTools()).tools.length, 7);
await call("import", { project: "shop", text: readFileSync(rulesFile, "utf8"), filename: "AGENTS.md" });
assert.match(await call("context", { project: "shop" }), /^\[[0-9a-f]{8}\] /m);
await call("remember", { project: "shop", text: "Zeppelins leave on Mondays" });
await call("update", { id: idIn(await call("recall", { query: "zeppelins" })), text: "Zeppelins leave daily" });
await call("forget", { id: idIn(await call("remember", { project: "shop", text: "Airships are late" })) });
assert.match(await call("projects", {}), /^shop: /);

console.log(transport.protocolVersion);
await client.close();
