"""Which paths a scope takes in."""

import pytest

from hermit.errors import InvalidRequest
from hermit.globs import applies, first_matches, literal, parse_globs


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
        ("app/[id]/**", "app/[id]/page.tsx", "app/i/page.tsx"),
        ("{{cookiecutter.name}}/**", "{{cookiecutter.name}}/a.py", "cookiecutter.name/a.py"),
        ("src/[ab]*.py", "src/a1.py", "src/c1.py"),
        ("src/**/*.ts, !**/*.test.ts", "src/a.ts", "src/a.test.ts"),
        ("!**/*.test.ts", "docs/a.md", "src/a.test.ts"),
        ("**, !vendor", "src/a.go", "vendor/x/a.go"),
        ("tests/** *.sql", "db/a.sql", "db/a.py"),
        ("a.py b.py", "b.py", "c.py"),
        ("docs/User Guide/**", "docs/User Guide/a.md", "Guide/a.md"),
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
    found = first_matches([(glob,) for glob in globs], paths)
    assert found == {("src/api",): 3, ("src/**/*.py",): 4, ("*.{ts,py}",): 1, ("src/**",): 0}


@pytest.mark.parametrize(
    ("folder", "other"),
    [("v[1]x", "v1x"), ("a*", "ab"), ("{a,b}", "a"), ("!new", "old"), ("app/[id]", "app/d")],
)
def test_a_folders_name_is_literal(folder, other):
    scope = parse_globs([f"{literal(folder)}/**"])
    assert applies(scope, f"{folder}/a.py") and not applies(scope, f"{other}/a.py")


def test_thousands_of_intricate_globs_hide_no_other_and_match_nothing_of_their_own():
    crowd = [tuple(f"**/*{one}x{other}*.py" for other in range(20)) for one in range(330)]
    wanted = ("src/**/*.{ts,tsx}",)
    assert first_matches([*crowd, wanted], ["src/app/main.ts"]) == {wanted: 0}
