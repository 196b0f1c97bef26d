// What stays on this machine. The server redacts far more; these plain cases need not travel at all.

import { stripVTControlCharacters } from "node:util";

const PASSWORD = String.raw`[\w+!@#%^&*-]`;
const anyCase = (words) => words.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
const SECRET = new RegExp(
  [
    "-----BEGIN[A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END[A-Z ]*-----|$)",
    String.raw`\b(?:hmt_[a-z]+_|sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|AIza)` +
      String.raw`(?=[\w-]*[A-Z0-9])[\w-]{20,}`,
    String.raw`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
    String.raw`\beyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+`,
    String.raw`(?<=://)[^\s/:@]*:(?![$<{\[*])[^\s/@]{6,}(?=@)`,
    `(?:${anyCase("password|passwd|secret|token|api[_ -]?key")})["']?(?: ?[=:] ?| is )["']?` +
      String.raw`(?=${PASSWORD}*[0-9])(?=${PASSWORD}*[a-z])${PASSWORD}{12,}\S*`,
  ].join("|"),
  "gs",
);

export const holdsSecret = (text) => text.search(SECRET) >= 0;
export const withoutSecrets = (text) => text.replace(SECRET, "[redacted]");

const MAX_QUERY = 300;
const MAX_SCANNED = 20_000;
const MAX_COMMAND = 100;
const LINES_IN_BULK = 3;
const LINES_OF_A_REQUEST = 12;
const BLOCK = /```.*?(?:```|$)|~~~.*?(?:~~~|$)|<(\w+[_-][\w-]+)(?: [^<>\n]*)?>(?:.*?<\/\1>|\n.*)/gs;
const BLOB = /(?<!\S)[!-~]{81,}(?!\S)|(?![\t\n])\p{Cc}/gu;
const PASTED_LINE =
  /^(?:(?:\t| {2})\s*(?!\s|[-*] |\d+\. )|[>|{}[\]<+$#@]|\d{2,4}[-/:]\d\d|INFO|DEBUG|WARN|TRACE|[A-Z_]+=|.*[{};,]$)/;
const TELLING =
  /err|fail|fatal|panic|exception|denied|refused|not found|no such|cannot|could not|unable|invalid|missing/i;

/** The person's own opening words, without what they pasted. */
export function queryFrom(prompt) {
  const lines = linesOf(prompt.slice(0, MAX_SCANNED).replace(BLOCK, "\n"));
  let typed = lines.filter((line) => !PASTED_LINE.test(line));
  if (lines.length - typed.length < LINES_IN_BULK) typed = lines;
  if (typed.length > LINES_OF_A_REQUEST) typed = [typed[0], typed.at(-1)];
  return cut(typed.join(" ").replace(/\s+/g, " ").trim(), MAX_QUERY);
}

/** The command, and the first and last lines that say what went wrong. Empty if it said nothing. */
export function queryFromFailure(command, output) {
  const lines = linesOf(output.slice(-MAX_SCANNED)).map((line) => line.trim());
  const found = lines.filter((line) => TELLING.test(line));
  const telling = found.length > 0 ? found : lines.slice(-2);
  if (telling.length === 0) return "";
  const ends = [...new Set([telling[0], telling.at(-1)])].map((line) => cut(line, MAX_QUERY / 2));
  return [cut(linesOf(command)[0] ?? "", MAX_COMMAND), ...ends].join("\n");
}

/** Secrets go before any cut, since half of one would not be recognised. */
function linesOf(text) {
  const lines = stripVTControlCharacters(text).replace(BLOB, "").replace(SECRET, " ").split("\n");
  return lines.map((line) => line.trimEnd()).filter(Boolean);
}

const cut = (text, length) => [...text].slice(0, length).join("").toWellFormed();
