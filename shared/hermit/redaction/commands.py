"""Passwords known by their place in a URL, a header or a command, with no label of their own."""

import re
from collections.abc import Iterator

from hermit.redaction.spans import Span
from hermit.redaction.values import Look, full_span, judge, read_value

# People paste passwords unescaped, so one runs to the last `@` that a host follows.
_URL_PASSWORD = re.compile(
    r"""://[^\s:/"<>\[]{0,100}+:(?![0-9]{1,5}[/?#,"])((?:(?!://)[^\s"`]){1,300})@(?=[\w\[$<{/])"""
)
_URL_TOKEN = re.compile(r"://([\w.~-]{16,200}+)(?::(?:x-oauth-basic)?)?@")
# Go's and Oracle's connection strings, which are not URLs.
_DSNS = (re.compile(r":([^\s:]{1,100}?)@tcp\("), re.compile(r"oracle:(?:thin|oci):\w{1,60}/(\S{1,100})@"))
_HOST_THEN_PATH = re.compile(
    r"@(?:[\w-]+\.[\w.-]+|localhost|[\w-]+(?=:[0-9]|/[\w/-]*+[?,]))(?::[0-9]+)?[/?,]"
)

_ARGUMENTS = r"\b(?:[^\n|;&]){0,160}?"
_GAP = r"[ \t]{1,40}+"
_USER = r"""[ =]?["']?[\w.@+$-]{0,80}+:"""
# Each pattern ends where the secret begins, and is paired with the least that the value must look like.
_PLACES = tuple(
    (re.compile(pattern), least)
    for pattern, least in (
        (rf"m(?:ysql(?:dump|admin)?|ariadb){_ARGUMENTS} -p(?=\S)", Look.WORDS),
        (rf"m(?:ysql(?:dump|admin)?|ariadb) -{_ARGUMENTS} -p (?![0-9]+:)", Look.MIXED),
        (rf"sshpass{_GAP}-p ?", Look.WORDS),
        (rf"mongo(?:sh|dump|restore)?{_GAP}-{_ARGUMENTS} -p (?![0-9]+:)", Look.WORDS),
        (
            rf"login(?:{_GAP}(?!-p )(?:--?[a-z-]{{1,20}}(?:[ =][^\s-]\S{{0,80}})?|\S{{1,80}}[.:]\S{{1,80}}))"
            rf"{{0,5}}{_GAP}-p ",
            Look.WORDS,
        ),
        (
            r":(?<=[\w*]:)(?:[0-9]{4,5}|\*):[a-z*][\w-]{0,63}+:[a-z*][\w.-]{0,63}+:(?![^\s:]*:)",
            Look.WORDS,
        ),  # .pgpass
        (r"""echo (?:-n )?(?=\S{4,200}+ ?\|[^\n|]{0,120}--(?:password-stdin|with-token))""", Look.WORDS),
        (r"""[aA]uth ?=? ?\(["'][\w.@-]{1,60}["'], ?(?=["'])""", Look.WORDS),
        (r"""(?:[lL]og_?[iI]n|[aA]uthenticate|Credentials?)\(["'][\w.@-]{1,60}["'], ?(?=["'])""", Look.MIXED),
        (rf"smb[a-z]{{3,8}}{_ARGUMENTS} -U ?[\w./\\-]{{1,60}}%", Look.WORDS),
        (r"(?:7z[az]?|rar) [a-z] (?:\S{1,80} ){0,4}?-p(?=\S)", Look.WORDS),
        (r"rabbitmqctl (?:add_user|change_password) \S{1,60} ", Look.WORDS),
        (rf"redis-cli{_ARGUMENTS} -a ", Look.WORDS),
        (rf"sqlcmd{_ARGUMENTS} -P ?", Look.WORDS),
        (rf"ldap[a-z]{{3,6}}{_ARGUMENTS} -w ", Look.WORDS),
        (rf"zip{_ARGUMENTS} -P ", Look.WORDS),
        (rf"ssh-keygen{_ARGUMENTS} -N ", Look.WORDS),
        (r"htpasswd -[a-zA-Z]{0,3}b[a-zA-Z]{0,3} \S{1,100} \S{1,60} ", Look.WORDS),
        (rf"curl{_ARGUMENTS} (?:-[a-zA-Z]{{0,3}}u|--user){_USER}", Look.WORDS),
        (rf" (?:-u|--user|--auth|--proxy-user){_USER}(?![0-9]+\b)", Look.MIXED),
        (r"-pass(?:in|out|word)? pass:", Look.WORDS),
        (r"IDENTIFIED (?:WITH \w{1,40} )?BY ", Look.WORDS),
        (r"user \S{1,100} identified (?:with \w{1,40} )?by (?=')", Look.WORDS),
        (r"Basic (?=[A-Za-z0-9+/]{12,}={0,2}(?![\w-]))", Look.GENERATED),
        (r"[?&](?:sig|X-Amz-Signature|X-Goog-Signature)=", Look.GENERATED),
        (r"ookie[\"']?: [^\n]{0,160}?(?:sess[a-z_]{0,10}|sid)=", Look.MIXED),
    )
)


def find_in_commands(text: str) -> Iterator[Span]:
    if "://" in text and "@" in text:
        yield from _in_urls(text)
    if "@tcp(" in text or "oracle:" in text:
        yield from (found.span(1) for dsn in _DSNS for found in dsn.finditer(text) if judge(found[1]))
    for pattern, least in _PLACES:
        position = 0
        while place := pattern.search(text, position):
            position = place.end()
            value = read_value(text, position)
            if value and value.look >= least:
                start, position = full_span(text, value)
                yield start, position


def _in_urls(text: str) -> Iterator[Span]:
    for url in _URL_PASSWORD.finditer(text):
        start, end = url.span(1)
        if host := _HOST_THEN_PATH.search(text, start, end):
            end = host.start()
        if judge(text[start:end]):
            yield start, end
    yield from (url.span(1) for url in _URL_TOKEN.finditer(text) if judge(url[1]) is Look.GENERATED)
