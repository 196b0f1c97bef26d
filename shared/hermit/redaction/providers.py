"""Keys and tokens that their own shape gives away, with no label needed."""

import re
from collections.abc import Iterator

from hermit.redaction.spans import Span
from hermit.redaction.values import looks_generated

_B62 = "[A-Za-z0-9]"
_B64URL = "[A-Za-z0-9_-]"
_B64 = "[A-Za-z0-9+/=]"
_HEX = "[0-9a-fA-F]"

# Every shape starts with a literal, which lets `re` skip through ordinary text quickly, and only its
# last part is unbounded, so a failed match costs a bounded time.

# Nothing else looks like these, even glued to the end of a word.
_UNMISTAKABLE = (
    rf"hmt_[a-z]{{1,16}}_{_B62}{{32,}}",  # Hermit
    r"A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}(?![A-Z0-9])",  # AWS
    rf"ABSK{_B64}{{60,}}",  # Amazon Bedrock
    rf"IQoJb3JpZ2lu{_B64}{{40,}}",  # AWS session
    rf"FwoGZXIvYXdz{_B64}{{40,}}",
    rf"gh[pousr]_{_B62}{{20,}}",  # GitHub
    r"github_pat_[A-Za-z0-9]{11}[A-Za-z0-9_]{20,}",
    rf"gl(?:pat|ptt|dt|rt|cbt|oas|soat|imt|agent|ffct)-{_B64URL}{{20,}}(?:\.[0-9a-z]{{2}}\.[0-9a-z]{{9}})?",
    rf"AIza{_B64URL}{{30,}}",  # Google
    rf"GOCSPX-{_B64URL}{{20,}}",
    rf"ya29\.{_B64URL}(?:\.?{_B64URL}){{20,}}",
    rf"sk-ant-[a-z]{{3,5}}[0-9]{{2}}-{_B64URL}{{20,}}",  # Anthropic
    rf"sk_(?:live|test)_{_B62}{{10,}}",  # Stripe, Clerk
    rf"rk_(?:live|test)_{_B62}{{16,}}",
    rf"whsec_{_B64}{{20,}}",
    r"x(?:ox[abcdeoprs](?:\.xox[bp])?|app)-[0-9][A-Za-z0-9-]{9,}",  # Slack
    rf"pypi-Ag{_B64URL}{{30,}}",
    rf"npm_{_B62}{{30,}}",
    rf"hf_{_B62}{{30,}}",  # Hugging Face
    rf"SG\.{_B64URL}{{16,32}}\.{_B64URL}{{30,}}",  # SendGrid
    rf"shp(?:at|ca|pa|ss)_{_HEX}{{32,}}",  # Shopify
    rf"do[opr]_v1_{_HEX}{{40,}}",  # DigitalOcean
    rf"dckr_(?:pat|oat)_{_B64URL}{{20,}}",  # Docker
    rf"sq0(?:atp|csp)-{_B64URL}{{22,}}",  # Square
    rf"PMAK-{_HEX}{{24}}-{_HEX}{{30,}}",  # Postman
    r"AGE-SECRET-KEY-1[A-Z0-9]{40,}",
    r"ATATT3[A-Za-z0-9_=-]{40,}",  # Atlassian
)

# Short prefixes that also begin names (`sk-learn-pipeline`), so the rest has to look random.
_PREFIXES = (
    "sk- sk_ gsk_ xai- pplx- r8_ fw_ csk- nvapi- tvly- pcsk_ lsv2_ api_org_ m0- fc- "  # model services
    "sbp_ sb_secret_ nfp_ vcp_ rnd_ fo1_ pscale_tkn_ pscale_pw_ napi_ HRKU- tskey- pul- "  # hosting
    "hvs. hvb. dp.pt. dp.st. dp.sa. ops_eyJ rubygems_ CCIPAT_ bkua_ sqp_ squ_ sqa_ "  # vaults and builds
    "glsa_ glc_ sntrys_ sntryu_ NRAK- phx_ lin_api_ ntn_ secret_ figd_ re_ xkeysib- pat-na1- pat-eu1- 1//0"
)
_PREFIXED = re.compile(rf"(?:{'|'.join(map(re.escape, _PREFIXES.split()))})(?P<rest>{_B64URL}{{20,64}})")
_REST_OF_TOKEN = re.compile(rf"{_B64URL}*(?:\.{_B64URL}{{30,}})?={{0,2}}")
_UNBROKEN = re.compile(rf"{_B62}{{12}}")
_TYPED_BY_HAND = re.compile(rf"sk-(?:[a-z]{{2,8}}-)?{_B62}{{20,}}")

_SHAPES = re.compile("|".join(_UNMISTAKABLE))
# These are matched against a whole dotted word, as they have no prefix or have several long parts.
_LONG_WORD = re.compile(r"(?<![A-Za-z0-9_.~-])[A-Za-z0-9_.~-]{32,}")
_WHOLE_WORD = re.compile(
    rf"(?:SK|key-|dapi){_HEX}{{32}}(?:-[0-9])?"  # Twilio, Mailgun, Databricks
    rf"|{_HEX}{{32}}-us[0-9]{{1,2}}"  # Mailchimp
    rf"|pat{_B62}{{14}}\.{_HEX}{{64}}"  # Airtable
    rf"|{_B62}{{14}}\.atlasv1\.{_B64URL}{{40,}}"  # Terraform
    rf"|[MNO](?=[\w.-]{{0,70}}[0-9]){_B62}{{23,27}}\.{_B64URL}{{6}}\.{_B64URL}{{27,40}}"  # Discord
    r"|[\w.~-]{3}[0-9]Q~[\w.~-]{31,34}"  # Microsoft Entra
)
_JWT = re.compile(
    rf"eyJ{_B64URL}{{7,}}+(?P<signed>={{0,2}}\.{_B64URL}*+={{0,2}}(?:\.{_B64URL}+){{1,3}}|\.ey{_B64URL}{{8,}}\.?)?"
)

# Only the group is secret: the address before it says what the line is about.
_IN_ADDRESSES = tuple(
    re.compile(pattern)
    for pattern in (
        r"hooks\.slack\.com/(?:services|workflows|triggers)/([A-Z0-9]{5,16}/[A-Za-z0-9/]{20,})",
        rf"discord(?:app)?\.com/api/webhooks/[0-9]{{10,22}}/({_B64URL}{{30,}})",
        rf"infura\.io/(?:ws/)?v3/({_HEX}{{32}})",
        rf"alchemy(?:api)?\.(?:com|io)/v2/((?!(?i:your)){_B64URL}{{20,}})",
        rf"quiknode\.pro/({_HEX}{{32,}})",
    )
)
_TELEGRAM = re.compile(rf":(?<=[0-9]{{8}}:)(?:AA{_B64URL}{{30,}}|{_B64URL}{{35}}(?!{_B64URL}))")
_AWS_SECRET = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{40}(?![A-Za-z0-9+/=])")
_FILLER = re.compile(r"[xX]{12}|(?i:your[_-]?(?:api|key|token|access|secret))")


def find_provider_tokens(text: str) -> Iterator[Span]:
    for token in _SHAPES.finditer(text):
        if not _FILLER.search(token[0]):
            yield token.span()
            if token[0].startswith(("AKIA", "ASIA")):
                yield from _aws_secret_beside(text, token)
    yield from _prefixed(text)
    yield from (token.span() for token in _JWT.finditer(text) if token["signed"])
    for word in _LONG_WORD.finditer(text):
        token_text = word[0].rstrip(".")
        if _WHOLE_WORD.fullmatch(token_text) and len(set(token_text)) > 10:
            yield word.start(), word.start() + len(token_text)
    for token in _TELEGRAM.finditer(text):
        if looks_generated(token[0][1:]):
            yield token.start() + 1, token.end()
    for pattern in _IN_ADDRESSES:
        yield from (found.span(1) for found in pattern.finditer(text) if not _FILLER.search(found[1]))


def _prefixed(text: str) -> Iterator[Span]:
    position = 0
    while token := _PREFIXED.search(text, position):
        start, position = token.start(), token.start("rest")
        before = text[max(0, start - 1) : start]
        if before.isascii() and before.isalnum():
            continue
        if _is_key(token):
            tail = _REST_OF_TOKEN.match(text, token.end())
            position = tail.end() if tail else token.end()
            yield start, position


def _is_key(token: re.Match[str]) -> bool:
    rest = token["rest"]
    if not _UNBROKEN.search(rest) or _FILLER.search(rest):
        return False
    return looks_generated(rest) or bool(_TYPED_BY_HAND.fullmatch(token[0]))


def _aws_secret_beside(text: str, key_id: re.Match[str]) -> Iterator[Span]:
    """An AWS secret key has no prefix, but it is nearly always pasted beside its id."""
    for found in _AWS_SECRET.finditer(text, max(0, key_id.start() - 100), key_id.end() + 160):
        mixed_case = found[0] not in (found[0].lower(), found[0].upper())
        if mixed_case and looks_generated(found[0]) and _AWS_SECRET.match(text, found.start()):
            yield found.span()
