"""What holds for any text."""

import re
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from hermit.redaction import REDACTED, redact, strip_invisible
from tests.support.secrets import KINDS, make, samples

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

PIECES = [
    *(
        "password",
        "API_KEY",
        "token",
        "secret",
        " is ",
        "Bearer ",
        "https://",
        "mysql -p",
        "abc123",
        REDACTED,
    ),
    *" \n=:\"'`|-@/\\*.,()[]{}$<>",
    *"\u200d\u200c\u200b\ufe0f\u20e3\U000e0100\x1b1❤🏴ی葛ไ",
    *(sample.text for kind in KINDS for sample in samples(kind, 2)),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=20).map("".join)


@seeded
@given(texts)
def test_redacting_twice_changes_nothing_more(text):
    once = redact(text).text
    assert redact(once) == (once, False)


@seeded
@given(texts)
def test_changed_means_that_a_secret_was_replaced(text):
    result = redact(text)
    assert result.changed == (result.text != strip_invisible(text))
    assert REDACTED in result.text or not result.changed


@seeded
@given(texts)
def test_nothing_is_added_but_the_marker(text):
    remaining = iter(text)
    assert all(character in remaining for character in redact(text).text.replace(REDACTED, ""))


@seeded
@given(texts)
def test_stripping_settles_and_leaves_no_terminal_controls(text):
    stripped = strip_invisible(text)
    assert strip_invisible(stripped) == stripped
    assert not re.search("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", stripped)


@seeded
@given(texts, texts, st.sampled_from(["hermit", "github", "aws", "jwt", "solana_base58"]), st.integers())
def test_a_recognisable_secret_goes_whatever_surrounds_it(before, after, kind, seed):
    secret = make(kind, Random(seed))
    assert secret not in redact(f"{before} {secret} {after}").text
