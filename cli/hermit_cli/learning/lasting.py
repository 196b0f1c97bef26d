"""Whether a prompt says something that is meant to last.

Each sentence gets the sum of its cues' weights, and the best one decides. After changing a cue, take the
weights and the threshold from `python -m benchmarks.learning lasting`.
"""

import re

from hermit.wording.vocabulary import Vocabulary, words_of

# A person's own words are at the ends of a long prompt. Between them is what was pasted.
_EDGE = 600
_PASTED = r"(?ms)^\s*```.*?(?:```|\Z)|^\s*[>|$][^\n]*"
_SENTENCE_END = r"(?<=[.!?])\s+|\n|(?<=[。！？])"
# These hold a cue's word, and mean something else.
_LOOK_ALIKES = (
    r"\b(?:(?:i|you|we) (?:dont|do not) (?:know|think|see|understand|get|have|remember|care|mind)"
    r"|(?:do you|i|i cant|i can|i dont) remember|never ?mind|dont worry|why dont)\b"
)
_IDENTIFIER = (
    r"\b[a-z]+[A-Z]\w|\b[A-Z][a-z]+[A-Z][a-z]+[A-Z]|\w\(\)|\.(?:go|[jt]sx?|py|rs|java|rb|c|cpp|cs|swift|kt)\b"
)

_WORDS = {
    "a rules file": Vocabulary("""
        claude_md agents_md gemini_md qwen_md claudemd cursorrules copilot_instructions contributing_md
        rules_file your_rules your_instructions your_memory to_memory a_rule new_rule the_rule guidance
        guidelines learnings lessons
    """),
    "remember": Vocabulary("""
        remember memorize memorise in_mind dont_forget do_not_forget note_this take_note make_a_note
        fyi reminder for_the_record for_reference note_that be_aware heads_up
        merk_dir denk_daran souviens_toi recuerda lembre запомни 记住 記住 覚えて 忘れないで 기억해
    """),
    "from now on": Vocabulary("""
        from_now_on from_here_on going_forward moving_forward in_future in_the_future for_future
        for_the_future next_time every_time each_time any_time anytime whenever wherever
        everywhere in_general as_a_rule ever convention conventions policy principle directive best_practice
        ab_jetzt in_zukunft désormais de_ahora_en_adelante впредь 以后 以後 今后 今後 每次 毎回 앞으로
    """),
    "always": Vocabulary("""
        immer nie niemals toujours jamais siempre sempre nunca всегда никогда
        始终 总是 永远 一律 常に 必ず 항상 절대
    """),
    "a ban": Vocabulary("""
        no_need lets_not we_not to_not should_not shouldnt_be must_not not_allowed
        不要 别再 禁止 ないで 마세요 нельзя vermeide évite evita
    """),
    "make sure": Vocabulary("make_sure makes_sure ensure must be_careful important stick_to keep"),
    "our way": Vocabulary("""
        were_using we_do we_dont we_do_not we_never we_always we_want we_also we_are we_should we_shouldnt
        this_repo this_repository this_project this_codebase
    """),
    "my way": Vocabulary("""
        prefer preferred preference i_like i_dont_like i_hate id_like i_would_like i_want_you i_dont_want
        id_rather i_use i_always i_never i_usually better_to better_not
        unless_i until_i without_asking ask_me
    """),
    "a reproach": Vocabulary("""
        told_you i_said i_asked you_keep why_did_you why_didnt_you why_are_you why_do_you didnt_you didnt_we
        you_forgot you_didnt you_should you_shouldnt supposed_to how_many_times
    """),
    "your means": Vocabulary("you_can you_have you_need you_must you_may can_be lives_in source_of_truth"),
    "a way to do it": Vocabulary("instead rather_than use using via only by_running before"),
    "the workflow": Vocabulary("""
        commit commits branch pr prs push rebase test tests testing lint changeset changelog release releases
        deploy migration migrations docs documentation comment comments issue ticket env staging production
    """),
    "a manner": Vocabulary("""
        style naming prefix language english workflow process pattern directly locally manually automatically
        yourself ask concise emoji emojis subagent subagents skill tdd reply respond
    """),
    "musing": Vocabulary("maybe guess wonder wondering perhaps probably would could might if"),
    "this once": Vocabulary("for_now this_time right_now currently yet today now"),
}
# Where an order starts: at a clause, or after words that address it.
_ORDER = r"(?:^\W*|[,;:(-] *|\b(?:and|but|so|also|just|please|pls|we|you|should|must|to|lets|no|ok|yes) )"
_CLAUSE = r"(?:^\W*|[,;:(-] *|\b(?:and|but|since|because|here|repo|project) )"
_PATTERNS = {
    "always": rf"{_ORDER}(?:always|never) \w",
    "a ban": rf"{_ORDER}(?:dont|do not|never|avoid|stop \w+ing|no more)\b|\buse \S+,? not \S",
    "my way": r"\bmy (?:\w+ )?(?:name|user|username|handle|account|email|editor|shell|machine)\b.* is "
    r"|\bcall me\b",
    "a practice": rf"{_CLAUSE}(?:we|i) "
    r"(?:are using|prefer|use|only|keep|run|follow|support|deploy|usually|write) ",
    "make sure": r"^\W*(?:all|every|each|commits?|prs|branch(?:es)?|tests)\b.{0,30} (?:should|needs? to) ",
    "also": r"(?:^\W*|[,;(] *|\band )also\b",
    "a command": r"\b(?:run|running|use|using|with|via) (?:the )?(?:`|--)",
    "a question": r"^(?!.*\b(?:can|could|would|will) (?:you|we)\b)"
    r"(?:.*[?？]$|\W*(?:wh\w+|how|is|are|does|did) )",
    "a story": r"\b(?:ill|ive|im|i (?:did|just|got|ran|tried|see|mean)|it (?:seems|looks)|was)\b",
}
_OF_THE_WHOLE = {
    "trouble": Vocabulary("error errors warning failing fails failed broken bug still seems seeing wrong"),
    "the product": Vocabulary("""
        button page screen ui display displayed show shows shown click the_user users function method field
        logic returns endpoint component implement message case
    """),
    "an inquiry": Vocabulary("look_at explain can_you_check review investigate tell_me what why how"),
}
_FILLER = Vocabulary("""
    a about actually after again all already also always am an and any are as at be because been before but
    by can cant could did didnt do does doesnt dont ever every for forget forward from get go going had has
    have here how i id if im in instead into is it its just keep let lets like make many me mind must my
    need never no not now of ok okay on one only or our please remember said should so stop sure than that
    the their them then there these they think this those times to told too up us use using very want was we
    well what when whenever which why will with would yeah yep yes you your
""")
WEIGHTS = {
    "a ban": 1.8,
    "a command": 0.9,
    "a document": -0.9,
    "a few words": -1.2,
    "a manner": 1.8,
    "a practice": 2.4,
    "a question": -1.1,
    "a reproach": 1.0,
    "a rules file": 3.0,
    "a story": -1.0,
    "a way to do it": 0.6,
    "also": 1.4,
    "always": 2.3,
    "an inquiry": -0.6,
    "from now on": 2.3,
    "long": -0.6,
    "make sure": 1.4,
    "musing": -0.4,
    "my way": 1.6,
    "our way": 0.7,
    "remember": 2.7,
    "source code": -1.0,
    "the product": -1.1,
    "the workflow": 0.4,
    "this once": -0.8,
    "trouble": -0.8,
    "your means": 1.3,
}
THRESHOLD = 1.05


def cues_in(prompt: str) -> list[tuple[str, set[str]]]:
    """Each sentence, with its own cues and those of the whole prompt."""
    ends = prompt if len(prompt) <= 2 * _EDGE else f"{prompt[:_EDGE]}\n{prompt[-_EDGE:]}"
    text = re.sub(_PASTED, "", ends)
    length = len(words_of(text))
    whole = {name: words.found_in(text) for name, words in _OF_THE_WHOLE.items()} | {
        "a few words": length < 4 and text.isascii(),
        "long": length > 60,
        "a document": len(prompt) > 3 * _EDGE,
        "source code": bool(re.search(_IDENTIFIER, text)),
    }
    found = []
    for sentence in filter(None, map(str.strip, re.split(_SENTENCE_END, text))):
        meant = re.sub(_LOOK_ALIKES, "", re.sub("['’]", "", sentence.lower()))
        own = {name for name, words in _WORDS.items() if words.found_in(meant)}
        own |= {name for name, pattern in _PATTERNS.items() if re.search(pattern, meant)}
        found.append((sentence, own | {name for name, holds in whole.items() if holds}))
    return found


def best_remark(prompt: str) -> tuple[float, str]:
    """The sentence that is likeliest to be meant to last, after its score."""
    scored = ((sum(map(WEIGHTS.__getitem__, cues)), sentence) for sentence, cues in cues_in(prompt))
    return max(scored, key=lambda each: each[0], default=(0, ""))


def subject_of(text: str) -> set[str]:
    """The stems of the words that say what it is about."""
    return {word.removesuffix("s")[:6] for word in words_of(text) if word not in _FILLER.words}


def says_again(remark: str, memory: str) -> bool:
    subject = subject_of(remark)
    shared = subject & subject_of(memory)
    return bool(shared) and len(shared) >= max(len(subject) / 2, min(len(subject), 2))
