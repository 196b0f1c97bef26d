from itertools import product

import pytest

from hermit.conflicts.similarity import Pair, review_pairs

CORRECTIONS = [
    ("Tests run on Jest", "We moved from Jest to Vitest"),
    ("Use pnpm, not npm", "Switched to yarn; pnpm is gone"),
    ("Errors are reported to Sentry", "Dropped Sentry in favour of Datadog"),
    ("Background jobs go through Celery", "Dramatiq replaced Celery"),
    ("发布前先清理缓存", "发布前不要清理缓存"),
]


@pytest.mark.parametrize(("old", "new"), CORRECTIONS)
def test_a_correction_names_the_old_fact(either_way, facts, old, new):
    assert either_way(*facts).similar(new) == [old]
    assert either_way(old, "Ship on Friday").similar(new) == [old]


def test_a_correction_names_the_old_fact_among_a_thousand(with_model, vector_of):
    project = with_model("Tests run on Jest")
    for job, number in product(("We moved the cron job", "Tests cover the handler"), range(500)):
        project.index.put(f"{job} {number}", f"{job} {number}", vector_of(job))
    assert project.similar("We moved from Jest to Vitest") == ["Tests run on Jest"]


def test_a_paraphrase_is_named_with_no_word_in_common(with_model):
    assert with_model("The car is broken").similar("That automobile has been damaged") == [
        "The car is broken"
    ]


@pytest.mark.parametrize(
    "text",
    ["The logo is teal", "We now use a standing desk", "The office has 15 chairs", "今天天气很好", "🙂"],
)
def test_an_unrelated_save_names_nothing(either_way, facts, text):
    assert either_way(*facts).similar(text) == []


def test_news_about_a_part_does_not_outdate_its_description(with_model, facts):
    part = "Folder layout: `mailer/` - Letter templates and their translations"
    project = with_model(part, *facts)
    assert project.similar("The mailer now has a dry run") == []
    assert project.similar("Letter templates now live in the admin database")[0] == part


def test_a_save_names_no_more_than_asked_and_none_filtered_out(either_way):
    project = either_way(*(f"The API listens on port {port}" for port in range(8080, 8090)))
    named = project.similar("The API listens on port 9000", keep=lambda id: "8089" not in id)
    assert len(named) == 3
    assert not any("8089" in id for id in named)


@pytest.mark.parametrize(
    ("first", "second", "near_duplicate"),
    [
        ("Releases are tagged on Friday", "The releases are tagged on Fridays.", True),
        ("Always migrate on deploy", "Never migrate on deploy", False),
        ("The API listens on port 8080", "The API listens on port 8081", False),
        ("Indent with tabs, not spaces", "Indent with spaces, not tabs", False),
        ("每周五更新依赖版本", "每周五不更新依赖版本", False),
    ],
)
def test_review_tells_copies_from_rivals(either_way, facts, first, second, near_duplicate):
    assert review_pairs(either_way(first, *facts, second).index) == [Pair(first, second, near_duplicate)]


def test_review_leaves_out_removed_and_filtered_memories(either_way):
    texts = [f"The API listens on port {port}" for port in range(8080, 8084)]
    index = either_way(*texts).index
    assert len(review_pairs(index, limit=1)) == 1
    index.remove(texts[0])
    assert review_pairs(index, keep=lambda id: id != texts[1]) == [Pair(texts[2], texts[3], False)]


def test_review_of_an_empty_project_is_empty(without_model):
    assert review_pairs(without_model().index) == []


RIVALS = [
    ("We deploy to Heroku", "We deploy to Fly.io"),
    ("End-to-end tests run on Cypress", "End-to-end tests run on Playwright"),
    ("Use Moment for dates", "Stop using Moment for dates"),
    ("Prefer interfaces to types", "Prefer types to interfaces"),
    ("Access tokens expire after 15 minutes", "Access tokens expire after one hour"),
    ("Dana owns the billing service", "Kim owns the billing service"),
    ("Style: Line length: 100 characters", "The line length is 120"),
    ("Les tests tournent avec Mocha", "Les tests tournent avec Ava"),
    ("Логи хранятся 30 дней", "Логи хранятся 90 дней"),
    ("行长度限制：100 字符", "行长度限制：120 字符"),
]
NEIGHBOURS = [
    ("Build: `just run build`", "End-to-end: `just run e2e`"),
    ("src/email.ts has the inbound resolvers", "src/routing.ts has routeRequest"),
    ("src/email.ts has the inbound resolvers", "`src/sms.ts` now has the inbound resolvers too"),
    ("Sessions are stored in Redis", "Rate limits are stored in Redis"),
    ("Access tokens expire after 15 minutes", "Refresh tokens expire after 30 days"),
    ("Dana owns the billing service", "Dana owns the search service"),
    ("Type hints must pass `make typecheck`", "make typecheck is slow on its first run, with an empty cache"),
    ("Tests use a fresh database", "Tests that read Date.now() are flaky at midnight"),
    ("Avatars are cached for a day", "Broken avatars are replaced with initials"),
    ("The staging database is reset on Mondays", "The staging database has no customer data"),
]


@pytest.mark.parametrize(("old", "new"), RIVALS)
def test_a_rival_is_named_and_reviewed_without_a_word_of_change(either_way, facts, old, new):
    assert either_way(old, *facts).similar(new) == [old]
    assert review_pairs(either_way(old, *facts[2:], new).index) == [Pair(old, new, False)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Layout: Story files sit beside their components", "Story files belong in one folder"),
        (
            "Slow jobs (fuzzing, mutation, soak) are started by the nightly pipeline alone, to save runners",
            "Always run fuzzing and mutation",
        ),
    ],
    ids=["a place", "more words than closeness"],
)
def test_a_rule_names_the_one_that_it_overrules_in_other_words(with_model, facts, old, new):
    assert with_model(old, *facts).similar(new) == [old]


@pytest.mark.parametrize(("old", "new"), NEIGHBOURS)
def test_a_note_on_a_neighbouring_subject_is_left_alone(either_way, facts, old, new):
    assert either_way(old, *facts).similar(new) == []
    assert review_pairs(either_way(old, *facts, new).index) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Scale the workers up at night", "Scale the workers down at night"),
        ("Force pushes to shared branches", "Ban force pushes to shared branches"),
        ("Using Moment for dates", "Using Moment for dates is discouraged"),
        ("The gateway calls the worker", "The worker calls the gateway"),
        ("Keep Python >= 3.12", "Keep Python <= 3.12"),
        ("Copy folders with cp -r", "Copy folders with cp -R"),
        ("Do: Squash commits when merging", "Don't: Squash commits when merging"),
        ("Staging: Deploy on every push", "Production: Deploy on every push"),
        ("Kör migreringar vid start", "Kör inte migreringar vid start"),
        ("word " * 200 + "is allowed", "word " * 200 + "is banned"),
    ],
    ids=lambda text: text[-24:],
)
def test_texts_that_differ_in_meaning_are_never_called_copies(either_way, first, second):
    assert not any(pair.near_duplicate for pair in review_pairs(either_way(first, second).index))
