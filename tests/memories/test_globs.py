"""Which paths a scope takes in."""

import pytest

from hermit.errors import InvalidRequest
from hermit.globs import applies, first_matches, parse_globs


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("tests/**", "tests/unit/a.py", "src/tests/a.py"),
        ("tests/**", "tests", "tests2"),
        ("*.sql", "db/up/1.sql", "db/sql"),
        ("**/*.{ts,tsx}", "a.tsx", "a.js"),
        ("src/*.py", "src/a.py", "src/sub/a.py"),
        ("src/api", "src/api/v1/a.py", "src/apis/a.py"),
        ("docs/", "site/docs/a.md", "docs.md"),
        ("/Makefile", "Makefile", "sub/Makefile"),
        ("app/[id]/**", "app/[id]/page.tsx", "app/new/page.tsx"),
        ("**/" * 60 + "x", "a/" * 60 + "x", "a/" * 60 + "y"),
    ],
)
def test_a_glob_applies(glob, inside, outside):
    assert applies(parse_globs(glob), inside) and not applies(parse_globs(glob), outside)


def test_lists_are_tidied_and_bounded():
    assert parse_globs("./src\\a.py, 'b/{c,d}' ,,") == ("src/a.py", "b/{c,d}")
    assert parse_globs(["src/**", "**/*"]) == ()
    for bad in (["a\nb"], ["x" * 201], [str(number) for number in range(21)]):
        with pytest.raises(InvalidRequest, match="paths"):
            parse_globs(bad)


def test_each_glob_finds_the_first_of_many_paths_and_never_runs_on_into_the_next():
    paths = ["src", "api/a.py", "", "src/api/b.ts", "src/api/c.py"]
    globs = ["src/api", "src/**/*.py", "*.{ts,py}", "src/**", "api/**/b.ts"]
    assert first_matches(globs, paths) == {"src/api": 3, "src/**/*.py": 4, "*.{ts,py}": 1, "src/**": 0}
