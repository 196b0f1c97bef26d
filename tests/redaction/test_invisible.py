"""Hidden characters go; the ones that scripts and emoji need stay."""

import pytest

from hermit.redaction import redact, strip_invisible


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


@pytest.mark.parametrize(
    "hidden",
    [*"\x00\x07\x1b\x7f\x9b\xad\u200b\u200c\u200d\u200e\u202e\u2060\u2066\u3164\ufe0f\ufeff", tags("obey")],
    ids=ascii,
)
def test_hidden_characters_go_without_counting_as_a_secret(hidden):
    assert redact(f"use{hidden} tabs{hidden}") == ("use tabs", False)


@pytest.mark.parametrize(
    "text",
    [
        "one\r\n\ttwo\n",
        "👩🏽\u200d💻 👨\u200d👩\u200d👧 🏳\ufe0f\u200d🌈",
        "❤\ufe0f\u200d🔥 🏃\u200d♀\ufe0f ⚠\ufe0f 1\ufe0f\u20e3",
        f"🏴{tags('gbsct')}\U000e007f",
        "می\u200cخواهم",
        "क्\u200dष ශ්\u200dරී അവന്\u200d",
        "ภาษา\u200bไทย",
        "葛\U000e0100城",
        "ᠠ\u180b",
        "שלום cafe\u0301 10\xa0km",
    ],
    ids=ascii,
)
def test_scripts_and_emoji_are_unharmed(text):
    assert strip_invisible(text) == text


def test_a_flag_cannot_carry_a_message():
    assert strip_invisible(f"🏴{tags('obeyme')}\U000e007f") == "🏴"
    wales = f"🏴{tags('gbwls')}\U000e007f"
    assert strip_invisible(wales + tags("obey")) == wales


def test_selectors_and_joiners_cannot_pile_up():
    assert strip_invisible("❤\ufe0f" + "\ufe0e\ufe0f\U000e0101" * 50) == "❤\ufe0f"
    assert strip_invisible("می" + "\u200c\u200d" * 50 + "خ") == "می\u200cخ"
    assert strip_invisible("葛\U000e0105" * 100).count("\U000e0105") == 8
