"""Guards from a rule's own words, where its sentence leaves no doubt.

Holding everything that a ban sets as code is wrong far more often than right: the code may be what to use
instead, or be banned only somewhere. So a sentence must fit one of a few shapes from end to end, and any word
that could narrow it (a condition, a place, an exception) leaves it without a guard. No `before` guard is
derived, as "run the tests first" can be met by many commands.
"""

import re
from collections.abc import Iterator
from itertools import islice

from hermit.errors import InvalidRequest
from hermit.guards import phrases
from hermit.guards.forms import MAX_GUARDS, parse_guards
from hermit.guards.matching import holds_command, times_written
from hermit.guards.naming import PACKAGE_MANAGERS, command_in, edit_guards, run_guard, write_guards
from hermit.guards.shell import commands
from hermit.wording.directives import ADVICE, MUSTS, NEGATIONS, heads_bans
from hermit.wording.paths import is_path


def derive(text: str) -> tuple[str, ...]:
    """From a memory's whole text, with the labels of its headings."""
    is_directive = any(words.found_in(text) for words in (NEGATIONS, MUSTS, ADVICE))
    if not (is_directive or re.search(rf"\b(?:{PACKAGE_MANAGERS})\b", text)):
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
        text = re.sub(rf"(?s)```.*|{phrases.CODE}", "", text).replace("’", "'")
        text = re.sub(phrases.PUSH_TO, _pushes, text)
        for idiom, code in phrases.IDIOMS.items():
            text = re.sub(rf"(?i)(?<![\w`-])(?:{idiom})(?![\w`])", code, text)
        text = re.sub(r"`([^`\n]+)`", lambda found: self._mark(found[1].strip()), text)
        text = re.sub(r"(?<![/*])\*\*(?![/*])", "", text)
        text = re.sub(r"[\w.*/-]+(?<![.-])", self._mark_path, text)
        text = re.sub(phrases.UNMARKED, lambda found: self._mark(found[0]), text)
        text = " ".join(text.lower().replace("\n", " ; ").split())
        text = re.sub(
            rf" \((?:e\.g\.,? |like |such as )?({phrases.LIST})(?:, [\w .,]+)?\)", r" like \1", text
        )
        text, self._may_be_asked = re.subn(phrases.UNLESS_ASKED, "", text)
        if not any(map(command_in, self._codes)):
            text = re.sub(r"in production(?! \w)", "in production code", text)
        self._whole = text
        self._text = re.sub(r" \(([^()]*)\)", _unbracketed, text)

    def guards(self) -> list[str]:
        if not self._codes:
            return []
        bans = [found for shape in phrases.BANS for found in re.finditer(shape, self._text)]
        banned = {code for ban in bans for code in self._codes_in(ban["what"])}
        offered = "".join(map("".join, re.findall(phrases.ADVISED, self._whole)))
        advised = [code for code in self._codes_in(offered) if code not in banned]
        if found := [guard for ban in bans[:MAX_GUARDS] for guard in self._banned(ban, advised)]:
            return [
                each for each in found if not (self._may_be_asked and re.fullmatch(phrases.ROUTINE, each))
            ]
        musts = filter(self._is_plain, islice(re.finditer(phrases.MUST, self._text), MAX_GUARDS))
        return [guard for must in musts for guard in self._required(must)]

    def _banned(self, ban: re.Match[str], advised: list[str]) -> Iterator[str]:
        parts, rest = ban.groupdict(), self._text[ban.end() :]
        joined = re.match(rf"(?: flag| directly)? (with|without) (?:the )?({phrases.CODE})", rest)
        if not self._is_plain(ban, joined.end() if joined else 0):
            return
        verb = parts.get("verb") or ""
        for code in self._codes_in(ban["what"]):
            words = command_in(code, is_run=verb.startswith(("run", "execut")))
            if parts.get("edit") or (verb.startswith("creat") and re.fullmatch(r"[\w/-]*\w\.\w+", code)):
                yield from edit_guards(code)
            elif verb.startswith(("delet", "remov")):
                yield from (run_guard(["rm", code]) for _ in edit_guards(code))
            elif code == "--force" and "--force-with-lease" in advised:
                yield "run git push --force"
            elif joined:
                yield from _combined(code, joined[1], *self._codes_in(joined[2]))
            elif words:
                if not re.match(r"[^.;—]*\bin (?:\w+ )?test", rest):
                    yield from _allowing(words, advised, is_bare="bare" in ban[0] or " alone" in rest[:7])
            elif re.fullmatch(r"\w+:[\w:-]+", code) and (runner := _script_runner(advised)):
                yield f"run {runner} {code}"
            elif verb.startswith("commit") and not re.search(r"[ (!@]|\.only|^console\.|^debugger", code):
                yield run_guard(["git", "add", code])
            # "No `onClose`" may only say what is missing.
            elif not (re.search(r"\bno .$", ban[0]) and re.fullmatch(r"[a-z]+[A-Z_]\w+", code)):
                is_package = verb.startswith("import") or rest.startswith((" package", " library"))
                for guard in write_guards(code, is_package=is_package):
                    if not any(times_written(guard.removeprefix("write "), other) for other in advised):
                        yield guard

    def _required(self, must: re.Match[str]) -> Iterator[str]:
        (option,) = self._codes_in(must["option"] or must["flag"])
        runner = " ".join(option.split()[:2])
        if option in ("pnpm", "yarn", "bun"):
            yield from ("run npm install without -g", "run npm ci")
            yield from ("run npm run", "run npm test") if must["always"] else ()
        elif option in ("uv", "poetry"):
            yield "run pip install"
        elif not (must["always"] or re.match(r" (?:for|to run) (?:all|python)", self._text[must.end() :])):
            # "Use `a --b`" may only show one way.
            return
        elif named := self._codes_in(must["command"] or must["to"] or ""):
            yield from _combined(named[0], "without", option)
        elif option.startswith("--"):
            # The command is the one that the rule shows with this option.
            for words in map(command_in, self._codes):
                if option in words[2:]:
                    yield f"{run_guard(words[:2])} without {option}"
        elif (shown := re.fullmatch(r"(\w+ \w[\w -]*?) (--?\w[\w-]*)", option)) and " -" not in shown[1]:
            yield from _combined(shown[1], "without", shown[2])
        elif re.fullmatch(r"(?:uv|poetry|pipenv|pdm) run|bundle exec", runner):
            tools = command_in(option)[2:3] or (["rspec"] if "bundle" in runner else ["pytest", "python"])
            for tool in (tool.replace("python", "python *.py") for tool in tools if tool[0] != "-"):
                yield f"run {tool} without {runner}"

    def _is_plain(self, found: re.Match[str], more: int = 0) -> bool:
        """Whether nothing around it narrows or reverses it. `more` characters after it are understood."""
        codes = self._codes_in(found.groupdict().get("what") or "")
        rest = self._text[found.end() + more :]
        return self._opens_plainly(found) and self._ends_plainly(found, rest, codes)

    def _opens_plainly(self, found: re.Match[str]) -> bool:
        *labels, lead = self._text[: found.start()].split(": ")
        *earlier, lead = re.split(r"[.!] ", lead)
        # "Mistakes: use `a` instead of `b`" bans `a`.
        is_advice = found.re.pattern in (phrases.REPLACEMENT, phrases.MUST)
        if (
            (is_advice and labels and not earlier and heads_bans(labels[-1]))
            or any(re.search(phrases.SPECIAL_CASE, _without_asides(label)) for label in labels)
            or any(re.match(r"\W*(?:if|when)\b", _without_asides(sentence)) for sentence in earlier)
            or re.search(phrases.CONDITION, _without_asides(lead))
            or re.search(phrases.EXCEPTION, f"{' '.join(labels[-1:])} {lead}{found[0]}")
        ):
            return False
        parts = found.groupdict()
        if parts.get("verb") or parts.get("edit"):
            # With a verb of its own, it does not lean on the clause before it.
            lead = re.split(r"; |[—–]| - |\bso ", lead)[-1]
        between = re.sub(r"\bfrom \S+", "", parts.get("between") or "")
        return not re.search(phrases.NARROWING, _without_asides(f"{lead} {between}"))

    def _ends_plainly(self, found: re.Match[str], rest: str, codes: list[str]) -> bool:
        own, *later = re.split(r"[.!] ", rest)
        about_it = [
            sentence
            for sentence in later
            if re.match(phrases.REFERS_BACK, sentence) or set(self._codes_in(sentence)) & set(codes)
        ]
        if re.search(phrases.EXCEPTION, ". ".join([own, *about_it])):
            return False
        tail = _without_asides(re.split(phrases.CLAUSE_END, rest, maxsplit=1)[0])
        allowed = {phrases.BAN: r" *instead of ", phrases.MUST: r" *(?:only|exclusively) *$"}
        if (ending := allowed.get(found.re.pattern)) and re.match(ending, tail):
            return True
        goes_on = re.match(r"\W*(?:or|and|nor|,) ", tail)
        if (
            goes_on
            and found.re.pattern != phrases.MUST
            and not re.search(f"{phrases.NARROWING}|with|instead", tail)
        ):
            return True
        return not re.search(rf"\w|{phrases.CODE}", tail)

    def _mark_path(self, word: re.Match[str]) -> str:
        return self._mark(word[0]) if not word[0].isalpha() and is_path(word[0]) else word[0]

    def _mark(self, code: str) -> str:
        self._codes.append(code)
        return chr(phrases.FIRST_MARK + len(self._codes) - 1)

    def _codes_in(self, marks: str) -> list[str]:
        return [self._codes[ord(mark) - phrases.FIRST_MARK] for mark in re.findall(phrases.CODE, marks)]


def _pushes(found: re.Match[str]) -> str:
    force = "--force* " if found[1] else ""
    return " or ".join(f"`git push {force}{branch}`" for branch in found.groups()[1:] if branch)


def _unbracketed(found: re.Match[str]) -> str:
    """What is in brackets is an explanation, unless it bans, narrows or excepts."""
    if re.search(r"^(?:not|no) |\b(?:never|do not|don't) ", found[1]):
        return f", {found[1]}"
    return (
        f" {found[1]}"
        if re.match(phrases.NARROWING, found[1]) or re.search(phrases.EXCEPTION, found[1])
        else ""
    )


def _without_asides(text: str) -> str:
    return re.sub(phrases.ASIDES, "", text)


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
