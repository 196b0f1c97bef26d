import difflib

import pytest

from hermit.errors import InvalidRequest
from hermit.projects.names import near_names, parse_name


def test_a_teams_profile_is_a_last_segment_and_is_never_suggested():
    assert [parse_name(name).name for name in ("acme/@Team", "@TEAM")] == ["acme/@team", "@team"]
    assert near_names("team", ["acme/@team", "@me", "teams"]) == ["teams"]


@pytest.mark.parametrize("name", ["@me/@team", "@team/api", "a/b/@team", "git@code.example:acme/@team.git"])
def test_nothing_else_may_be_called_so(name):
    with pytest.raises(InvalidRequest):
        parse_name(name)


def test_few_of_many_names_are_compared_and_the_nearest_is_among_them(monkeypatch):
    compared, matcher = [], difflib.SequenceMatcher
    monkeypatch.setattr(difflib, "SequenceMatcher", lambda *pair: compared.append(pair) or matcher(*pair))
    known = [f"{'ab' * 45}-{number}" for number in range(1000)]
    assert near_names(f"{'ab' * 45}-517x", known)[0] == known[517] and len(compared) <= 20
    assert near_names("shpo-front", [*known, "acme/shop-front"]) == ["acme/shop-front"]
