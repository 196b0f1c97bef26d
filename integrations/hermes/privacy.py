"""What stays on this machine. The server redacts far more; these plain cases need not travel at all."""

import re

MAX_QUERY = 300

_MAX_SCANNED = 20_000
_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SECRET = re.compile(
    r"""-----BEGIN[A-Z ]*PRIVATE[ ]KEY[A-Z ]*-----.*?(?:-----END[A-Z ]*-----|\Z)
      | \b(?:hmt_[a-z]+_|sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|AIza)
        (?=[\w-]*[A-Z0-9])[\w-]{20,}
      | \b(?:AKIA|ASIA)[A-Z0-9]{16}\b
      | \beyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+
      | (?<=://)[^\s/:@]*:(?![$<{\[*])[^\s/@]{6,}(?=@)
      | (?i:password|passwd|secret|token|api[_ -]?key)["']?(?:[ ]?[=:][ ]?|[ ]is[ ])["']?
        (?=[\w+!@\#%^&*-]*[0-9])(?=[\w+!@\#%^&*-]*[a-z])[\w+!@\#%^&*-]{12,}\S*
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)


def holds_secret(text: str) -> bool:
    return bool(_SECRET.search(text))


def without_secrets(text: str) -> str:
    return _SECRET.sub("[redacted]", text)


def query_from(message: str) -> str:
    """The opening words of a message. Secrets go first, since one cut in half would not be recognised."""
    prose = _CODE_BLOCK.sub(" ", _SECRET.sub(" ", message[:_MAX_SCANNED]))
    return " ".join(prose.split())[:MAX_QUERY].encode(errors="ignore").decode()
