"""Programmers' words that the model does not connect: it has no idea that ruff is a linter."""

from collections import defaultdict
from collections.abc import Iterable

from hermit.search.terms import term_of

# Each word of a group stands in for the others.
_SAME = """
repo repository; db database; env environment; doc documentation; config configuration setting
dep dependency; dir directory folder; auth authentication login; k8s kubernetes; postgres postgresql pg
js javascript; ts typescript; py python; golang go; wasm webassembly; dev development; prod production
var variable; arg argument; param parameter; func function fn; lib library; pkg package; msg message
spec specification; perf performance; compat compatibility; i18n internationalization localization translation
a11y accessibility; ticket issue; pr pull; mock stub fake; delete remove; compile build; container docker
credential secret; example sample; exception error; ai llm; format formatter fmt rustfmt gofmt; lint linter
bundle bundler; debug debugger; upgrade bump update; start launch; mongo mongodb; dynamo dynamodb; mutex lock
"""
# Words for a job, and the tools that do it.
_TOOLS = """
lint linter: ruff eslint clippy flake8 pylint golangci rubocop biome oxlint ktlint detekt swiftlint shellcheck
format formatter: prettier rustfmt gofmt gofumpt fmt isort biome spotless dprint
typecheck typing: mypy pyright basedpyright tsc phpstan
test: pytest jest vitest mocha rspec junit phpunit unittest nextest
mock: mockito mockk moq sinon
e2e: playwright cypress selenium puppeteer
bundle bundler: webpack vite esbuild rollup tsup tsdown turbopack rspack
orm: prisma drizzle sqlalchemy typeorm sequelize hibernate gorm
database db: postgres postgresql mysql mariadb sqlite mongodb dynamodb
migration: alembic flyway liquibase
manager: npm pnpm yarn bun
manager: pip poetry pipenv uv conda
build: maven gradle bazel
bump upgrade library: dependency
"""


_GROUPS = [group.split() for group in _SAME.replace("\n", ";").split(";")]
_JOBS = [tuple(map(str.split, line.split(":"))) for line in _TOOLS.strip().splitlines()]


def _by_term(entries: Iterable[tuple[list[str], list[str]]]) -> dict[int, list[str]]:
    related = defaultdict[int, list[str]](list)
    for words, others in entries:
        for term in set(map(term_of, words)):
            related[term] += others
    return dict(related)


_OTHER_WORDS = _by_term([*((group, group) for group in _GROUPS), *((jobs, tools) for jobs, tools in _JOBS)])
_PEERS = _by_term((tools, tools) for _, tools in _JOBS)


def other_words(word: str) -> list[str]:
    """Its synonyms and, for a job, the tools that do it."""
    return _OTHER_WORDS.get(term_of(word), [])


def peers(word: str) -> list[str]:
    """The tools that do the same job as this one."""
    return _PEERS.get(term_of(word), [])


def do_one_job(term: int, other: int) -> bool:
    return other in map(term_of, _PEERS.get(term, []))
