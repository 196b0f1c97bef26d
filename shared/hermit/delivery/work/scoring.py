"""Which memories bear on a prompt or on an error, best first. Unasked, silence beats a weak match."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from hermit.delivery.candidate import Candidate
from hermit.delivery.digest import Entry
from hermit.delivery.selection import Selection
from hermit.search.closeness import trust_in
from hermit.search.corpus import Corpus, Scores, best_first
from hermit.search.keywords import match_keywords
from hermit.search.query import Term, is_filler, query_terms
from hermit.search.vectors import unpack
from hermit.wording.talk import is_talk, subject_words
from hermit.wording.vocabulary import Vocabulary, words_of

_MOST_READ = 1000
# In a handful of memories a word seems common that is not.
_LEAST_SIZE = 50

# A score is a cosine plus at most 1 for words, half of it for two words that no other memory has.
_WORDS_AT_HALF = 2.0
# Where the model cannot read, words stand in for it.
_WORDS_ALONE = 0.6
_USUAL_COSINE = 0.15

# The least score with a prompt that sets a task, and with any other.
_LIKELY, _SURE = 0.4, 0.86

_ERROR_FLOOR = 0.7
_WORDS_OF_THE_OUTPUT = 0.7
_ERROR_CODE = re.compile(
    r"\b(?:E(?!RROR|XCEPT|XPECT)[A-Z]{5,}|ERR_[A-Z_]+|[A-Z]{1,6}-?[0-9]{3,6}"
    r"|(?!Assertion|Type|Value)[A-Z]\w+(?:Error|Warning|Exception))\b"
)
_TROUBLE = Vocabulary("""
fail fails failed failing failure failures error errors exception crash crashes hang hangs refused denied
rejected timeout times_out not_found missing says troubleshooting workaround エラー 失敗 错误 失败 报错
""")
_ANY_FAILURE = Vocabulary("""
error errors err fail fails failed failure failures fatal exit status code exception traceback call most line
file warning warn command found unable expected received equal assert assertion assertionerror passed run npm
bash sh usr bin home src lib test tests spec
""").words


def relevant_to_prompt(
    selections: Sequence[Selection], prompt: str, vector: bytes | None, is_task: bool
) -> Iterator[Entry]:
    corpus, terms = Corpus([own.view.cached.index for own in selections]), _telling_terms(prompt)
    if corpus.size and terms and subject_words(prompt):
        scores = _scores(corpus, terms, vector)
        scores[scores < (_LIKELY if is_task else _SURE)] = 0
        yield from _ranked(scores, corpus, selections, "Bears on the task")


def relevant_to_error(selections: Sequence[Selection], error: str, vector: bytes | None) -> Iterator[Entry]:
    # Every rule on testing shares a word with a failed test command. Only its output tells what went wrong.
    corpus, said = Corpus([own.view.cached.index for own in selections]), error.partition("\n")[2] or error
    if corpus.size and (output := _telling_terms(said, _ANY_FAILURE)):
        scores = _scores(corpus, _telling_terms(error, _ANY_FAILURE) | output, vector)
        in_output = match_keywords(corpus, output, least_size=_LEAST_SIZE).bm25
        scores[(scores < _ERROR_FLOOR) | (in_output < _WORDS_OF_THE_OUTPUT)] = 0
        found = _ranked(scores, corpus, selections, "Matches the error")
        yield from (entry for entry in found if _knows_failure(entry.candidate, said))


def _knows_failure(each: Candidate, said: str) -> bool:
    """Only a lesson may put it in other words. A rule must quote the output: a code, or three words of it."""
    text, is_note = each.memory.text, not each.is_imported and not each.is_rule
    if each.memory.kind == "lesson" or (is_note and _TROUBLE.found_in(text)):
        return True
    words, own = words_of(said), f" {' '.join(words_of(text))} "
    runs = (run for run in zip(words, words[1:], words[2:], strict=False) if sum(map(is_talk, run)) < 2)
    has_run = any(f" {' '.join(run)} " in own for run in runs) and _TROUBLE.found_in(text)
    return has_run or any(code in text for code in _ERROR_CODE.findall(said))


def _telling_terms(text: str, idle: frozenset[str] = frozenset()) -> dict[int, Term]:
    return {
        key: replace(term, parts=[])
        for key, term in query_terms(text).items()
        if term.weight == 1 and term.word not in idle and not (is_filler(term.word) or is_talk(term.word))
        if len(term.word) > 2 or not term.word.isdigit()
    }


def _scores(corpus: Corpus, terms: dict[int, Term], vector: bytes | None) -> Scores:
    words = match_keywords(corpus, terms, least_size=_LEAST_SIZE).bm25
    by_words = words / (words + _WORDS_AT_HALF)
    by_meaning = _WORDS_ALONE * by_words
    if meaning := unpack(vector):
        cosines = corpus.cosines(meaning.direction)
        # To the model, all texts in a language that it half knows are alike.
        cosines -= max(float(cosines.sum()) / max(corpus.size, _LEAST_SIZE) - _USUAL_COSINE, 0)
        by_meaning += trust_in(corpus, meaning) * (cosines - by_meaning)
    return by_meaning + by_words


def _ranked(scores: Scores, corpus: Corpus, selections: Sequence[Selection], why: str) -> Iterator[Entry]:
    ids = map(corpus.id, islice(best_first(scores, np.flatnonzero(scores)), _MOST_READ))
    return (own.entry(found, why) for each in ids for own in selections if (found := own.offered(each)))
