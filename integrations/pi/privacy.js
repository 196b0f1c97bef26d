// What stays on this machine. The server redacts far more; these plain cases need not travel at all.

const PASSWORD = String.raw`[\w+!@#%^&*-]`;
const anyCase = (words) => words.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
const SECRET = new RegExp(
  [
    String.raw`-----BEGIN[A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END[A-Z ]*-----|$)`,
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
