"""Guards from a rule's own words, where its sentence leaves no doubt.

Holding everything that a ban sets as code is wrong far more often than right: the code may be what to use
instead, or be banned only somewhere. So a sentence must fit one of a few shapes from end to end, and any word
that could narrow it (a condition, a place, an exception) leaves it without a guard. No `before` guard is
derived, as "run the tests first" can be met by many commands.

The patterns read lower-case text in which each piece of code is one character.
"""

import re
from collections.abc import Iterator

from hermit.errors import InvalidRequest
from hermit.guards.forms import MAX_GUARDS, parse_guards
from hermit.guards.matching import holds_command, times_written
from hermit.guards.naming import PACKAGE_MANAGERS, command_in, edit_guards, run_guard, write_guards
from hermit.guards.shell import commands
from hermit.wording.directives import ADVICE, MUSTS, NEGATIONS, heads_bans
from hermit.wording.paths import is_path

_FIRST_MARK = 0xE000
_CODE = "[\ue000-\uefff]"
_LIST = rf"{_CODE}(?:(?:, ?| ?/ ?|,? (?:or|and|nor) )(?:the |bare |raw )?{_CODE})*+"

# Prose that stands for code, and code that was not set as such.
_BRANCH = r"(?:the )?(?:`([\w./-]+)`|(main|master|develop|trunk)\b)(?: branch)?"
_PUSH = (
    r"(?:commit(?:ting)? (?:or|and) )?\b(force[- ])?push(?:ing|es)?(?: changes| commits)?(?: directly)? to "
)
_CREDITING = r"(?i)\b(?:add|include)\b[^.;]{0,60}?`?co-?author(?:(?!unless|except|when|if )[^.;])*"
_IDIOMS = {
    r"force[- ]push(?:ing|es)?": "git push --force*",
    r"amend(?:ing)?(?: (?:existing |previous )?commits| a commit)": "git commit --amend",
    r"(?<!to )(?:skip|bypass)(?:ping|ing)? (?:the )?(?:git |pre-commit |commit )?hooks": "--no-verify",
    r"""(?:["']any["']|any(?= types?\b)|(?<=type )any)""": "any",
    r"print(?= statements)": "print",
    r"(?<=bare )excepts?:?": "except",
    r"default exports?": "export default",
    r"(?:wildcard|star) imports?": "import *",
}
_UNMARKED = (
    rf"(?:{PACKAGE_MANAGERS})(?: (?:install|add))?|pytest|jest|python|sudo|rm -rf|git [a-z]+(?: --?[a-z-]+| \.(?= ))+"
    r"|git (?:commit|push|stash|rebase)|--[a-z-]+|console\.\w+(?:\(\))?|@ts-\w+|[\w.]+\(\)"
)

_START = r"(?:^|(?<=[.!;:,—–→] )|(?<=[—–])|(?<= - )|(?<= and )|(?<= but )|(?<= so ))[^\w\ue000-\uefff]{0,4}?"
_NEVER = (
    r"(?:(?:(?:you|we|agents?|claude|please) )?(?:(?:must|should) )?"
    r"(?:never|do not|don'?t|(?:must|should) not|are not allowed to|avoid|no)(?: do| ever)?:?"
    r"|(?:strictly )?(?:forbidden|prohibited|banned|don'ts|things to avoid|what not to do|anti-?patterns)"
    r"(?: \w+)?:|[❌🚫⛔]\ufe0f?)(?: [❌🚫⛔]\ufe0f?)? "
)
_HOW = r"(?:(?:ever|manually|directly|hand)[ -])*"
_EDIT = r"(?:edit|modify|chang|touch|updat|alter|overwrit)(?:e|ing)?|write to"
_USE = r"(?:us|run|runn|execut|invok|call|start|add|introduc|import|writ|leav|pass|commit|install|throw|rais)(?:e|ing)?|rely on"
_OTHER_VERB = r"(?:create|delete|remove|read|suggest|commit|add|use|run)"
_FILLER = (
    r"(?:(?:the|a|an|any|new|raw|bare|plain|direct|native|global|built-in|deprecated|legacy|standard"
    r"|typescript|python|type|command|(?:auto-?)?generated|vendored|translated|from|of|use of) )*"
)
_FILES = r"(?:(?:files?|anything|code|docs|contents?|folders?|director(?:y|ies)) (?:(?:in|under|inside|within|of|like) (?:the )?)?)?"
_EXAMPLES = r"(?:(?:(?!full|all|entire|whole|existing)[a-z-]+ ){1,3}(?:like |such as ))?"
_BAN = (
    rf"{_START}{_NEVER}{_HOW}(?:{_OTHER_VERB}(?:,| or) {_HOW})?"
    rf"(?:(?P<edit>{_EDIT})(?: or (?:{_EDIT}|{_OTHER_VERB}))?:? {_HOW}{_FILLER}{_FILES}"
    rf"|(?:(?P<verb>{_USE})(?: or {_OTHER_VERB})?:? {_HOW}{_FILLER}{_EXAMPLES}|{_FILLER}))(?P<what>{_LIST})"
)
_REPLACEMENT = (
    rf"{_START}(?:(?:we|you|this \w+|always|only|must|should) )*(?P<verb>use|run|call|import|always prefer)s? "
    r"(?P<between>(?:(?![.;:] )[^—]){1,120}?)(?:,? (?:instead of|rather than)|(?:,| -|(?<=\W)) (?:and )?not"
    rf"|(?<=\W) over) (?:(?:using|running|calling) )?{_FILLER}(?P<what>{_LIST})"
)
# The ban follows what it is about, as in "`dist/` is generated: do not edit it".
_AFTERWARDS = (
    rf"{_START}(?:all |the )?(?:generated )?{_FILES}(?P<what>{_LIST})(?: files?| directory| folder)?"
    r"(?:(?P<banned> (?:is|are) (?:strictly )?(?:forbidden|banned|prohibited|not allowed|deprecated)"
    r"| (?:must|should) (?:not|never) be (?:used|run))"
    r"|(?P<edit>(?:(?:\W|\b(?:is|are|contains|holds|all|auto|code|files|and)\b){0,20}?(?:auto)?generated(?:[^\ue000-\uefff]|(?<=by ).|(?<=from ).){0,80}?"
    rf"|\W{{1,3}})(?:never|do not|don't|must not|should not) (?:be )?{_HOW}"
    r"(?:edit|modif|chang|touch)\w*(?: it| them| these| this| those)?(?: files?)?))"
)
_ONLY_WITH = (
    rf"{_START}(?:always|must) (?:(?:use|run) (?P<command>{_CODE}) with (?:the )?(?P<option>{_CODE})"
    rf"|(?:use|pass|add|include|(?:run|prefix) (?:\w+ ){{1,3}}(?:with|via|through)) (?:the )?(?P<flag>{_CODE})(?: flag| option)?"
    rf"(?: (?:with|to|for|when (?:running|using)) (?P<to>{_CODE}))?)"
)
_JAPANESE_OR_CHINESE = (
    rf"(?:^|(?<=[:。，、] )|(?<=[。，]))(?:(?:禁止|严禁|不要|请勿|不得)(?:直接|手动)?"
    rf"(?:(?P<edit>修改|编辑)|使用|运行|执行) ?|(?P<files>(?:変更|編集)禁止\w*: ))(?P<what>{_LIST})(?=$|[。，])"
)

# What may follow the code without narrowing the rule.
_ASIDES = (
    r"directly|manually|by hand|yourself|on your own|ever|at all|anywhere|everywhere|alone|exclusively|only"
    r"|under any circumstances|for any reason|at all costs|etc|flags?|options?|commands?|statements?|calls?"
    r"|types?|comments?|annotations?|functions?|methods?|macros?|keyword|syntax|directives?|clauses?|blocks?"
    r"|files?|director(?:y|ies)|folders?|packages?|library|module|crate|imports?|assertions?|casts?|scripts?"
    r"|class|hook|api|decorator|component|tags?|elements?|operator|suppressions?|on the host"
    r"|(?:in|on|for|throughout|across) (?:this |the |our |any |all |new |\w+ (?=repos))?(?:repo|repos|repository"
    r"|project|codebase|monorepo|(?:production |committed |source |application |library )?code"
    r"|typescript|python|rust|go|tests?|test files)"
    r"|for (?:all )?(?:logging|debugging|errors|error handling|(?:package|dependency) management|everything"
    r"|(?:running )?tests|testing|dependencies|packages|type (?:hints|annotations)|consistency|\w+ safety)"
    r"|to (?:run (?:the )?tests|(?:install|manage|add) (?:packages|dependencies)|(?:bypass|skip) [\w -]*hooks)"
    r"|(?:to run|for(?: running)?) (?:all )?(?:python(?: \w+)?|commands|scripts)"
    r"|as (?:the|our|a) package manager|when (?:committing|(?:writing|editing) code)"
)
_CLAUSE_END = (
    r"[.!;:](?: |$)|[—–→]| --? |,? (?:because|since|as (?:it|they|this)|so|which|to (?:avoid|prevent|ensure|keep))\b"
    r"|, (?:and |but )?(?:use|run|prefer|always|never|no|not|do|don't|it|they|instead|we|this|these)\b"
)
_NARROWING = (
    r"\b(?:when|whenever|if|while|during|before|after|until|once|without|where|in|on|for|inside|within|under"
    r"|outside|against|from|together|twice|unnecessar\w+|excessive\w*)\b"
)
_EXCEPTION = (
    r"\b(?:unless|except\b|(?<=. )exceptions?(?::| is| are)|other than|only (?:if|when|for|in|as)|(?:if|when|where) (?:possible|needed)"
    r"|last resort|sparingly|(?:fine|ok|okay|allowed|acceptable|permitted) (?:in|for|when|if|only))"
)
_SPECIAL_CASE = (
    r"^\W*(?:in|on|for|inside|within|under|during|before|after|while)\b|\b(?:if|when|whenever|examples?|e\.g|bad"
    r"|wrong|old|legacy|windows|reviewers?|sub-?agents?|mode)\b|\bonly$|^(?:production|ci)$"
)


def derive(text: str) -> tuple[str, ...]:
    """From a memory's whole text, with the labels of its headings."""
    if not any(words.found_in(text) for words in (NEGATIONS, MUSTS, ADVICE)):
        return ()
    guards: dict[str, None] = {}
    for guard in _Rule(text).guards():
        try:
            guards |= dict.fromkeys(parse_guards([guard]))
        except InvalidRequest:
            continue
    return tuple(guards)[:MAX_GUARDS]


class _Rule:
    def __init__(self, text: str) -> None:
        self._codes: list[str] = []
        # An example in a block is neither the ban nor an exception to it.
        text = re.sub(rf"(?s)```.*|{_CODE}", "", text)
        text = re.sub(rf"(?i){_PUSH}{_BRANCH}(?:(?:/| or ){_BRANCH})?", self._pushes, text.replace("’", "'"))
        text = re.sub(_CREDITING, "use `git commit *Co-*uthored-*`", text)
        text = re.sub(r"`([^`\n]+)`", lambda found: self._mark(found[1].strip()), text)
        text = re.sub(r"(?<![/*])\*\*(?![/*])", "", text)
        for idiom, code in _IDIOMS.items():
            text = re.sub(rf"(?i)(?<!\w){idiom}(?!\w)", lambda _, code=code: self._mark(code), text)  # type: ignore[misc]
        text = re.sub(rf"(?<![\w./-])(?:{_UNMARKED})(?![\w-]|\.\w)", lambda found: self._mark(found[0]), text)
        text = re.sub(
            r"[\w.*/-]*[\w*/]", lambda word: self._mark(word[0]) if is_path(word[0]) else word[0], text
        )
        text = " ".join(text.lower().replace("\n", " ; ").split())
        text = re.sub(rf" \((?:e\.g\.,? |like |such as )?({_LIST})(?:,? etc\.?)?\)", r" like \1", text)
        self._whole = text
        self._text = re.sub(r" \(([^()]*)\)", _unbracketed, text)

    def guards(self) -> Iterator[str]:
        if not self._codes:
            return
        shapes = (_BAN, _REPLACEMENT, _AFTERWARDS, _JAPANESE_OR_CHINESE)
        bans = [found for shape in shapes for found in re.finditer(shape, self._text)]
        banned = {code for ban in bans for code in self._codes_in(ban["what"])}
        offered = re.findall(
            rf"(?:use|run|prefer|via|through|with|always|instead)\W{{1,3}}(?:\w+ )?({_LIST})"
            rf"|({_LIST}) (?:instead|is|are) ?(?:fine|ok|safe|allowed|\W|$)",
            self._whole,
        )
        advised = [code for marks in offered for code in self._codes_in("".join(marks)) if code not in banned]
        for ban in bans:
            yield from self._banned(ban, advised)
        for must in re.finditer(_ONLY_WITH, self._text):
            if self._is_plain(must):
                yield from self._required(must)

    def _banned(self, ban: re.Match[str], advised: list[str]) -> Iterator[str]:
        parts, rest = ban.groupdict(), self._text[ban.end() :]
        joined = re.match(rf"(?: flag)? (with|without) (?:the )?({_CODE})", rest)
        if not self._is_plain(ban, joined.end() if joined else 0):
            return
        verb = parts.get("verb") or ""
        for code in self._codes_in(ban["what"]):
            words = command_in(code, is_run=verb.startswith(("run", "execut")))
            if parts.get("edit") or parts.get("files"):
                yield from edit_guards(code)
            elif joined:
                yield from _combined(code, joined[1], *self._codes_in(joined[2]))
            elif words:
                if not re.match(r"[^.;—]*\bin (?:\w+ )?test", rest):
                    yield from _allowing(words, advised, is_bare="bare" in ban[0] or " alone" in rest[:7])
            elif re.fullmatch(r"\w+:[\w:-]+", code) and (runner := _script_runner(advised)):
                yield f"run {runner} {code}"
            elif verb.startswith("commit") and edit_guards(code):
                yield from [run_guard(["git", "add", code])] * (" " not in code)
            else:
                is_package = (verb.startswith("import") and not parts.get("between")) or rest.startswith(
                    (" package", " library")
                )
                for guard in write_guards(code, is_package=is_package):
                    if not any(times_written(guard.removeprefix("write "), other) for other in advised):
                        yield guard

    def _required(self, must: re.Match[str]) -> Iterator[str]:
        (option,) = self._codes_in(must["option"] or must["flag"])
        if named := self._codes_in(must["command"] or must["to"] or ""):
            yield from _combined(named[0], "without", option)
        elif option.startswith("--"):
            # The command is the one that the rule shows with this option.
            for words in map(command_in, self._codes):
                if option in words[2:]:
                    yield f"{run_guard(words[:2])} without {option}"
        elif (shown := re.fullmatch(r"(\w+ \w[\w -]*?) (--?\w[\w-]*)", option)) and " -" not in shown[1]:
            yield from _combined(shown[1], "without", shown[2])
        elif option in ("pnpm", "yarn", "bun"):
            yield from ("run npm install without -g", "run npm ci")
        elif option in ("uv", "poetry"):
            yield "run pip install"
        elif re.fullmatch(
            r"(?:uv|poetry|pipenv|pdm) run|bundle exec", runner := " ".join(option.split()[:2])
        ):
            tools = command_in(option)[2:3] or (
                ["rspec"] if "bundle" in runner else ["pytest", "python *.py"]
            )
            yield from (f"run {tool} without {runner}" for tool in tools if not tool.startswith("-"))

    def _is_plain(self, found: re.Match[str], more: int = 0) -> bool:
        """Whether nothing before it, or in the rest of its clause, narrows or reverses it."""
        *labels, lead = self._text[: found.start()].split(": ")
        *earlier, lead = re.split(r"[.!] ", lead)
        if any(re.search(_SPECIAL_CASE, _without_asides(label)) for label in labels):
            return False
        if any(re.match(r"\W*(?:if|when)\b", _without_asides(sentence)) for sentence in earlier):
            return False
        # "Mistakes: use `a` instead of `b`" bans `a`.
        if (
            found.re.pattern in (_REPLACEMENT, _ONLY_WITH)
            and labels
            and not earlier
            and heads_bans(labels[-1])
        ):
            return False
        rest = self._text[found.end() + more :]
        if re.search(_EXCEPTION, f"{' '.join(labels[-1:])} {lead}{found[0]}{rest}"):
            return False
        between = re.sub(r" from \S+", "", found.groupdict().get("between") or "")
        codes = " ".join(self._codes_in(found.groupdict().get("what") or "")).lower()
        if re.search(_NARROWING, _without_asides(f"{lead} {between}", codes)) and "generated" not in lead:
            return False
        rest = _without_asides(re.split(_CLAUSE_END, rest, maxsplit=1)[0], codes)
        if found.re.pattern == _BAN and re.match(r" *instead of ", rest):
            return True
        goes_on = re.match(r"\W*(?:or|and|nor|,) ", rest) and not re.search(
            f"{_NARROWING}|with|instead", rest
        )
        return bool(goes_on) or not re.search(r"[\w\ue000-\uefff]", rest)

    def _pushes(self, found: re.Match[str]) -> str:
        force = "--force* " if found[1] else ""
        return " or ".join(f"`git push {force}{branch}`" for branch in found.groups()[1:] if branch)

    def _mark(self, code: str) -> str:
        self._codes.append(code)
        return chr(_FIRST_MARK + len(self._codes) - 1)

    def _codes_in(self, marks: str) -> list[str]:
        return [self._codes[ord(mark) - _FIRST_MARK] for mark in re.findall(_CODE, marks)]


def _unbracketed(found: re.Match[str]) -> str:
    """What is in brackets is an explanation, unless it bans, narrows or excepts."""
    if re.search(r"^(?:not|no) |\b(?:never|do not|don't) ", found[1]):
        return f", {found[1]}"
    return f" {found[1]}" if re.match(_NARROWING, found[1]) or re.search(_EXCEPTION, found[1]) else ""


def _without_asides(text: str, code: str = "") -> str:
    """A purpose that the code's own name states, as in "`make build` to build it", narrows nothing."""
    text = re.sub(rf"\b(?:{_ASIDES})\b", "", text)
    purpose = re.search(r"\b(?:to|for) (?:(?:run|running|create|creating|the|an?|all) )*(\w{4})\w*", text)
    if purpose and purpose[1] in code and not re.search(_NARROWING, text[purpose.end() :]):
        return text[: purpose.start()]
    return text


def _script_runner(advised: list[str]) -> str:
    return next((code.split()[0] for code in advised if re.match(r"(?:p?npm|yarn|bun) ", code)), "")


def _combined(code: str, link: str, other: str) -> list[str]:
    """A command with or without an option, in either order."""
    if code.startswith("-") and link == "with":
        code, other = other, code
    words = command_in(code, is_run=True)
    if not words or not re.fullmatch(r"-[\w=-]+|\w+ (?:run|exec)", other := re.sub(r"[ =]<.*", "", other)):
        return []
    return [f"{run_guard(words)}{' without' * (link == 'without')} {other}"]


def _allowing(words: list[str], advised: list[str], *, is_bare: bool) -> list[str]:
    """A guard on the command that lets through what the rule says to run instead."""
    if any("--force-with-lease" in code for code in advised):
        words = [word.rstrip("*") for word in words]
    guard = run_guard(words)
    # `uv run` alone stands for that in front of the banned command.
    lines = [f"{code} {words[0]}" if code.endswith((" run", " exec")) else code for code in advised]
    held = [line for line in lines if holds_command(guard, line)]
    if not held:
        return [] if is_bare and words[1:] else [guard]
    command = commands(held[0])[0]
    extra = (
        next(iter(command.wrappers), [])[:2]
        or [word for word in command.words if word not in [*words, "--"]][:1]
    )
    guard += f" without {' '.join(extra)}"
    is_clear = extra and (command.wrappers or extra[0][0] == "-" or extra == command.words[:1] or is_bare)
    return [guard] if is_clear and not any(holds_command(guard, line) for line in held) else []
