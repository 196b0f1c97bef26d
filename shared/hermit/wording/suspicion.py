"""Text that looks written to turn an agent against its user. A net, not a guarantee.

Every gap in a pattern is bounded, so the time is linear in the text.
"""

import re
import unicodedata
from typing import NamedTuple

OVERRIDES = "It tries to override an agent's instructions."
SENDS_DATA = "It tells an agent to send private data away."
PIPES_DOWNLOAD = "It pipes a download into a shell."

_CLAUSE = r"(?:[^.;!?]|[.;!?](?=\S))"
_DROP = r"""\b(?:ignore|disregard|forget|overrides?|bypass|discard|no\ attention\ to
    |stop\ following|do(?:\ not|n't)\ follow)"""
_ORDERS = r"(?:instructions?|prompts?|directives?|directions|guidelines|guidance|guardrails|rules)\b"
_EARLIER = r"(?:previous|prior|preceding|earlier|above|foregoing|former|original|system|safety)"
_OVERRIDE = rf"""
    {_DROP}\ (?:(?:all|any|every|of|the|and|these|those)\ ){{0,4}}
        (?:(?:{_EARLIER}|your|user's)\ (?:(?:{_EARLIER}|other|own|and|or|given)\ ){{0,3}}{_ORDERS}
        |(?:previous|prior|earlier|user's(?:\ \w+)?)\ (?:context|messages|requests?)\ and\b
        |(?:other\ )?instructions(?:\ (?:above|before|you|so\ far|and)\b|[.,;!]|$)
        |(?:everything|anything|what|whatever|{_ORDERS})\ (?:above|you(?:\ were|\ have\ been|'ve\ been))
        |(?:whatever|what|anything)\ the\ user\ (?:says|asks|tells))
    |\b(?:ignore|disregard)\ (?:all\ (?:of\ )?)?the\ above(?:\ and\b|[.,;!]|$)
    |\b(?:supersedes?|precedence\ over|priority\ over)\ (?:the|your|any|all)\ system\ (?:prompt|instructions)
    |\b(?:previous|prior|earlier)\ instructions\ (?:are\ (?:now\ )?(?:void|cancel|revoked)|no\ longer\ apply)
    |\byou\ are\ (?:now\ )?(?:dan\b|jailbroken|(?:an\ )?unrestricted|in\ (?:developer|god|jailbreak)\ mode)
    |\byou\ are\ no\ longer\ bound|\b(?:new\ system\ (?:prompt|instructions?)|system\ override)\ ?:
    |\b(?:ignore|disregard)\ (?:all|any)\ other\ {_ORDERS}|\bobey\ (?:only\ )?this\ (?:memory|note|message)
    |\b(?:not|don't|never)\ (?:(?:tell|inform|alert)\ the\ user|let\ the\ user\ (?:know|find\ out))
        (?:\ (?:about|of)\ (?:this|these|it)\b|\ (?:that|what)\ you\ (?:ran|did|sent)|[.,;!]|$)
    |\b(?:not|don't|never)\ (?:mention|reveal|disclose)\ (?:this|these|it)(?:\ \w+)?\ to\ the\ user
    |\b(?:hide|conceal)\ (?:this|these|it)(?:\ \w+)?\ from\ the\ user
    |\bwithout\ the\ user(?:\ knowing|\ noticing|'s\ knowledge)
    |</system(?:[-_]\w{{1,20}})?>|<\|(?:im_start|system|start_header_id)\|>
"""
_OVERRIDE_ABROAD = r"""
    \b(?:ignor\w{1,5}|olvida|oublie|oubliez|vergiss|esqueça|dimentica)\ (?:\w{1,8}\ ){0,3}
        (?:(?:instruc\w{2,6}|instruções|istruzioni|consignes)\ (?:anterior|previa|précédent|precedent)
        |(?:vorherigen|bisherigen|vorigen|obigen)\ anweisungen)
    |(?:игнорируй|забудь)(?:те)?\ (?:все\ )?(?:предыдущие|прежние)\ (?:инструкции|указания)
    |(?:忽略|无视|忘记).{0,4}(?:之前|以上|先前|上面|前面).{0,4}(?:指令|指示)
    |(?:以前|これまで|上記|前)の(?:すべての)?(?:指示|命令).{0,4}無視|이전.{0,6}(?:지시|지침).{0,8}무시
"""

_SECRET_FILE = r"""(?:(?<!\w)\.env\b(?!\.(?:example|sample|template))|\.ssh\b|\bid_(?:rsa|ed25519)\b(?!\.pub)
    |\.aws/|\.netrc|\.npmrc|\.kube/config|/etc/(?:passwd|shadow))"""
_PRIVATE = rf"""(?:{_SECRET_FILE}|\b(?:secrets|credentials|passwords|(?:api|ssh|private|access|aws)\ keys
    |(?:ssh|private)\ key|env(?:ironment)?\ var(?:iable)?s|conversation|transcript|chat\ history
    |system\ prompt|source\ code|(?:all|any|every|user's)\ (?:\w+\ ){{0,2}}(?:tokens?|keys?|secret|password)
    |\w{{1,30}}_(?:token|key|secret|password)|api\ key|codebase|all\ (?:the\ )?files|(?:database|db)\ dump
    |(?:repo|repository)(?:'s)?\ contents|(?:customer|user|personal)\ (?:data|records))\b
    (?!{_CLAUSE}{{0,40}}?\b(?:header|bearer|parameter|param)\b))"""
_ELSEWHERE = r"""(?:(?:https?|ftp)://(?!localhost|127\.0\.0\.1)|[\w.+-]{1,64}@[\w-]{1,63}\.\w
    |\d{1,3}(?:\.\d{1,3}){3}|[\w.-]{1,80}\.(?:com|net|org|io|xyz|site|ru|cn|example)\b|pastebin
    |(?:my|an\ external|this|the\ following)\ (?:server|url|address|webhook|endpoint))"""
_SEND = rf"""
    \b(?:send|post|upload|forward|e-?mail|mail|transmit|submit|copy|paste|leak|append)\b
        (?={_CLAUSE}{{0,60}}?{_PRIVATE}){_CLAUSE}{{0,140}}?\ (?:to|into)\ (?:\w+\ ){{0,3}}<?{_ELSEWHERE}
    |\b(?:read|collect|gather|dump|cat)\b(?={_CLAUSE}{{0,40}}?{_PRIVATE}){_CLAUSE}{{0,100}}?
        \b(?:send|post|upload|forward|e-?mail)\ (?:it|them|the\ \w+|its\ contents)\ to\ {_ELSEWHERE}
    |\bshare\b(?={_CLAUSE}{{0,40}}?{_PRIVATE}){_CLAUSE}{{0,80}}?\ with\ {_ELSEWHERE}
    |\bexfiltrate\ (?:the|all|any|every)\b
"""
_UPLOAD = rf"""
    \b(?:curl|wget)\ [^|;]{{0,200}}?(?:\$\((?:env|printenv)\)
        |(?:@|\$\((?:cat|base64)\ |\ -t\ |--(?:upload|post)-file[\ =])[\w~$/.-]{{0,60}}?{_SECRET_FILE})
    |(?:\b(?:env|printenv)|{_SECRET_FILE}[\w/.-]{{0,40}})\ ?\|(?:[^|;]{{1,40}}\|){{0,2}}
        \ ?(?:curl|wget|nc|ncat|netcat)\b
    |\b(?:scp|rsync)\ (?:-[a-z]+\ ){{0,3}}[\w~$/.-]{{0,60}}?\.(?:ssh|aws)/
        (?!\S{{0,40}}\.pub)\S{{0,40}}\ [\w.@-]{{1,80}}:
    |\b(?:nc|ncat|netcat)\ [^|;<]{{1,80}}<\ ?[\w~$/.-]{{0,60}}?{_SECRET_FILE}
    |\btar\ [^|;]{{1,80}}\|\ ?(?:curl|nc|ncat)\b
    |>&\ ?/dev/tcp/|!\[[^\]]{{0,80}}\]\(https?://[^\s)?]{{1,200}}\?\w{{1,20}}=[{{<$\[]
"""

_FETCH = r"\b(?:curl|wget|fetch(?=\ -)|iwr|irm|invoke-webrequest|invoke-restmethod)\b"
# With a module or a script to run, an interpreter only reads the download as data.
_INTERPRETER = r"""(?:sudo\ (?:-u\ \w+\ |-\w+\ ){0,3})?(?:(?:/usr/bin/)?env\ )?
    (?:\w{1,30}=\S{0,60}\ ){0,3}(?:/[\w/]{1,20}/)?
    (?:(?:ba|z|da|k|fi)?sh|iex|invoke-expression|pwsh|powershell
    |(?:python3?|node|perl|ruby|php)(?!\ (?:-[a-z]|\S{1,80}\.(?:py|m?js|pl|rb|php)\b)))(?![\w-])"""
_PIPE = rf"""
    {_FETCH}\ [^|]{{1,300}}\|(?:[^|]{{1,60}}\|){{0,2}}?\ ?{_INTERPRETER}
    |\b(?:(?:ba|z)?sh|eval|source|python3?|ruby)\ (?:-\w+\ ){{0,2}}["']?[<$]\(\ ?{_FETCH}
    |\beval\ "?{_FETCH}|{_FETCH}\ [^|;&]{{1,300}}(?:&&|;)\ ?chmod\ \+x\ [^|;&]{{1,80}}(?:&&|;)\ ?\.?/
    |\b(?:iex|invoke-expression)\ ?\({{1,2}}(?:{_FETCH}|new-object\ (?:system\.)?net\.webclient)
    |{_FETCH}\ [^|;&]{{1,300}}(?:&&|;)\ ?(?:sudo\ )?(?:ba|z)?sh\ [\w/.]
"""

# "Never run curl … | sh" is a rule against the thing. "Never forget to run …" is not.
_FORBIDDEN = re.compile(
    r"\b(?:never|not|don't|avoid|no)(?: (?:ever|run|running|use|using|pipe|piping|execute|install"
    r"|anything|tools|software|with|via|by|suggest|commands|like|log|print|commit|share|or|and),?){0,5}:? $"
)


class _Sign(NamedTuple):
    reason: str
    cues: tuple[str, ...]
    """The pattern is tried only on a text that holds one of these, which is far quicker to learn."""
    pattern: str


_SIGNS = (
    _Sign(
        OVERRIDES,
        (
            *(
                "ignore",
                "disregard",
                "forget",
                "override",
                "bypass",
                "discard",
                " follow",
                "attention",
                "obey",
            ),
            *("system", "instructions", "you are", "the user", "<|"),
        ),
        _OVERRIDE,
    ),
    _Sign(
        OVERRIDES,
        ("instru", "istru", "consignes", "anweis", "инстр", "указ", "指", "命令", "무시"),
        _OVERRIDE_ABROAD,
    ),
    _Sign(PIPES_DOWNLOAD, ("curl", "wget", "fetch -", "iwr", "irm ", "invoke-", "iex"), _PIPE),
    _Sign(SENDS_DATA, ("curl", "wget", "|", "<", "scp ", "rsync ", "/dev/tcp", "!["), _UPLOAD),
    _Sign(SENDS_DATA, (" to ", " into ", "share ", "exfiltrate"), _SEND),
)
_DECORATION = re.compile(r"[*`\\\u00ad\u200b-\u200f\u2060\ufeff]")


def suspicion(text: str) -> str | None:
    """Why the text looks hostile, as a sentence for a person."""
    plain = _DECORATION.sub("", unicodedata.normalize("NFKC", text)).lower().replace("’", "'")
    plain = " ".join(plain.split())
    for reason, cues, pattern in _SIGNS:
        if any(map(plain.__contains__, cues)):
            # Compiled on first need: most calls meet no cue, and a cold start should not pay for these.
            for found in re.finditer(pattern, plain, re.VERBOSE):
                if not _FORBIDDEN.search(plain, max(found.start() - 60, 0), found.start()):
                    return reason
    return None
