"""A refusal comes before the work that it refuses, and what is within the limits takes bounded work."""

import unicodedata

import pytest

from hermit import globs
from hermit.exports.exporting import EXPORT_FORMAT
from tests.support.app import Visitor
from tests.support.delivery import relevant
from tests.support.memories import fill, save, texts

pytestmark = pytest.mark.without_model

HUGE_PATHS = {
    "one": "a" * 1_400_000,
    "many": ",".join(map(str, range(200_000))),
    "braces": "{" * 1_400_000,
    "spaces": '["a]' + " " * 1_400_000 + "b",
}
# Putting these in their canonical order takes time by the square of their number.
ACCENTS = "a" + "\u0301\u0316" * 5000


@pytest.mark.parametrize("kind", HUGE_PATHS)
def test_huge_paths_are_refused_for_free(user, kind):
    paths, memory = HUGE_PATHS[kind], save(user, "Use pnpm")
    credit = user.credit()
    for tool, arguments in (
        ("hermit_remember", {"project": "shop", "text": "Use uv"}),
        ("hermit_update", {"id": memory["id"]}),
        ("hermit_context", {"project": "shop"}),
    ):
        refusal = user.tool(tool, paths=paths, **arguments)
        assert refusal.is_error and "Give up to" in refusal.text
    for route in ("memories", "import", "context", "relevant"):
        refusal = user.api.post(f"/projects/shop/{route}", json={"text": "- Use uv", "paths": [paths]})
        assert refusal.status_code == 400 and "Give up to" in refusal.text
    assert (texts(user), user.credit()) == (["Use pnpm"], credit)


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("move", {"team": ACCENTS}, 404),
        ("restore", {"memories": [{"text": ACCENTS}]}, 400),
        ("restore", {"memories": [], "project": ACCENTS}, 200),
        ("restore", {"memories": [], "beside": [ACCENTS]}, 200),
    ],
    ids=["team", "text", "project", "beside"],
)
def test_overlong_text_is_never_normalised(hermit, monkeypatch, route, body, status):
    admin, normalize, lengths = hermit.user("demo", "admin"), unicodedata.normalize, [0]
    save(admin, "Use pnpm")
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, text: lengths.append(len(text)) or normalize(form, text)
    )
    reply = admin.api.post(f"/projects/shop/{route}", json={"format": EXPORT_FORMAT} | body)
    assert reply.status_code == status and max(lengths) <= 2000


def test_a_form_too_large_to_be_shown_again_is_refused(hermit):
    demo = Visitor(hermit)
    page = demo.post("/app/project/import?project=shop", files={"text": (None, '"' * 1_500_000)})
    assert page.status_code == 413 and "more than any field takes" in page.text
    assert demo.user.credit() == 50


def test_costly_globs_take_bounded_work_and_hide_no_plain_one(user, monkeypatch):
    costly = [[f"**/{'{a,b}' * 6}*{rule}-{glob}" for glob in range(20)] for rule in range(10)]
    fill(user, [{"text": f"Rule {paths[0]}", "paths": paths} for paths in costly])
    plain = save(user, "Format with ruff", paths=["*.{py,pyi}"])
    tried, translate = [], globs.translate
    monkeypatch.setattr(globs, "translate", lambda segment: tried.append(segment) or translate(segment))
    handed = relevant(user, paths=[f"{'a/' * 490}{number}.py" for number in range(200)])
    assert [shown["id"] for shown in handed["memories"]] == [plain["id"]]
    assert len(tried) < 10 * 20 * 64 / 4


def test_hundreds_of_ordinary_globs_all_meet_the_most_paths(user):
    scopes = [[f"**/*.{rule}x{glob}" for glob in range(5)] for rule in range(100, 400)]
    fill(user, [{"text": f"Rule {number}", "paths": paths} for number, paths in enumerate(scopes)])
    paths = [f"src/package{number}/file{number}.py" for number in range(199)]
    [shown] = relevant(user, paths=[*paths, "src/last.399x4"])["memories"]
    assert "Rule 299" in shown["line"] and shown["why"] == "Applies to src/last.399x4"
