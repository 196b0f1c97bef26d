"""What a prompt or an error is about, and whether a prompt asks for work at all."""

import re
from typing import Literal

from hermit.search.query import is_filler, query_terms
from hermit.search.terms import term_of
from hermit.wording.standing import words_of

Intent = Literal["work", "statement", "question", "remark"]

_CODE_WEIGHT = 4.0
_TERMS_OF_AN_ORDER = 3
_TERMS_OF_A_STATEMENT = 5


def _terms(words: str) -> frozenset[int]:
    return frozenset(map(term_of, words.split()))


# How people talk to an agent, whatever the subject. Without accents, as search terms are.
_TALK = _terms("""
ok okay yes yeah yep yup sure nope thanks thank thx please pls cheers sorry hi hello hey bye lol hmm oh ah
wait hold go ahead carry continue proceed keep try good great nice perfect fine cool awesome right wrong
fair enough sounds looks seems lgtm well now one other another first second sec minute moment back today
morning let think mean meant say said tell know want need like maybe really actually obviously anyway bit
little get got make sense thing stuff way something anything everything there still even much more yet
cannot work last next previous same different difference between explain understand summarize summarise
danke dank vielen bitte ja nein gut weiter mach sieht aus passt genau merci oui non accord vas bien bon
gracias si vale adelante favor sigue bueno obrigado obrigada sim nao pode grazie va bene avanti
да нет спасибо пожалуиста хорошо продолжаи даваи отлично 好的 继续 谢谢 可以 没问 问题 明白
""")
_WORK = _terms("""
add fix write implement create build refactor rename remove delete change update move run test commit push
merge rebase pr deploy release bump upgrade install migrate debug lint format document review replace
support handle set extract split port optimize speed clean tidy wrap finish fail error crash bug broken flaky
""")
# What any failure says.
_FAILURE = _terms("""
error err errors fail failure fatal exit status code exception traceback recent call last most line file
warning warn command found cannot unable expected got run npm bash sh usr bin home src lib test tests
""")
# People name the act, and rules name the subject.
_IMPLIED = {
    _terms(acts): _terms(subjects)
    for acts, subjects in {
        "bump upgrade dep deps install library lib lockfile": "dependency",
        "pr prs": "pull pr prs",
        "fix crash panic broken regression bug": "bug regression",
        "docs readme document md": "documentation docs markdown",
        "commit": "push",
        "release publish tag ship": "release version changelog",
        "rename deprecate signature": "api public compatibility breaking",
        "db column migration table sql": "database migration schema",
        "endpoint route": "endpoint route",
        "done finished wrap": "finish complete",
        "password token credentials": "secret credential",
        "tidy linter": "lint format",
        "env": "environment variable",
        "config configuration": "config configuration",
    }.items()
}
_ANY_FOLDER = frozenset(("src", "lib", "app", "apps", "package", "packages", "main", "code"))
_ERROR_CODE = re.compile(r"\b(?:E(?!RROR|XCEPT|XPECT)[A-Z]{5,}|ERR_[A-Z_]+|[A-Z]{1,6}-?[0-9]{3,6})\b")
_QUESTION = re.compile(
    r"\W*(?:\w+, )?(?:(?:can|could) you |please )?(?:what|why|how|who|explain|remind me|tell me"
    r"|was ist|was bedeutet|warum|qu['’]est-ce|c['’]est quoi|pourquoi|qu[eé] es|por qu[eé]|o que [eé]"
    r"|cos['’]è|что такое|почему)\b|什么是|.*(?:是什么|什么意思|区别|とは|違い|뭐야|무엇)",
    re.I,
)
# No list holds every verb, but an order shows in its shape: "hide the banner on small screens".
_ORDER = re.compile(r"\W*(?:(?:can|could) you )?(?:please )?(\w+) (?:an?|the) ", re.I)
_OF_THE_PROJECT = re.compile(
    r"(?i:\b(?:we|our|(?:do|can|should|would) i|here|repo|project|codebase)\b)|[`_/\n]"
    r"|\b[a-z]+[A-Z][a-z]|[a-z]{2}\.[a-z]"
)


def prompt_terms(prompt: str) -> dict[int, float]:
    """Search terms with their weights. There are none in mere talk."""
    said = _content(prompt) - _TALK
    implied = (term for acts, subjects in _IMPLIED.items() if acts & said for term in subjects)
    return dict.fromkeys(said.union(implied), 1.0)


def error_terms(error: str) -> dict[int, float]:
    codes = (term_of(code.lower().replace("-", "").replace("_", "")) for code in _ERROR_CODE.findall(error))
    return dict.fromkeys(_content(error) - _FAILURE, 1.0) | dict.fromkeys(codes, _CODE_WEIGHT)


def folder_names(prompt: str) -> list[str]:
    """The words that may name a folder, as "a test" names `tests`."""
    words = (word for word in words_of(prompt) if not is_filler(word) and word not in _ANY_FOLDER)
    return list(dict.fromkeys(name for word in words for name in (word, f"{word}s")))


def intent(prompt: str) -> Intent:
    """A `question` names nothing of the project, as in asking what a closure is."""
    if _OF_THE_PROJECT.search(prompt):
        return "work"
    said = _content(prompt) - _TALK
    if _QUESTION.match(prompt):
        return "question"
    order = _ORDER.match(prompt)
    if said & _WORK or (order and not is_filler(order[1].lower()) and len(said) >= _TERMS_OF_AN_ORDER):
        return "work"
    return "statement" if len(said) >= _TERMS_OF_A_STATEMENT else "remark"


def _content(text: str) -> set[int]:
    terms = query_terms(text).items()
    return {
        key
        for key, term in terms
        if term.weight == 1 and not is_filler(term.word) and not (term.word.isdigit() and len(term.word) < 3)
    }
