"""What is left of a prompt without the words that any prompt has. Hooks ask before they make a request."""

import re

from hermit.wording.vocabulary import words_of

_ENGLISH_FILLER = """
a about after again all also am an and any are as at be because been before being but by can could did didn do
does doesn doing don for from had has have having he her here him his how i if in into is isn it its just me
my no nor not of on or our out over s she should so some such than that the their them then there these they
this those to too up us very was we were what when where which while who whom why will with would you your
"""
# The commonest of Spanish, Portuguese, French, Italian, German and Russian, without accents.
_OTHER_FILLER = """
al como con da das de del dem den der des die du ein eine el em en es est et fur il ist la las le les los mit
para por pour que se um un una und une von wie y zu в и как на не по с что это
"""
FILLER = frozenset((_ENGLISH_FILLER + _OTHER_FILLER).split())
# How people talk to an agent, whatever the subject. A rule on committing comes when the agent commits.
_TALK = """
ok okay yes yeah yep yup sure nope thanks thank thx please pls cheers sorry hi hello hey bye lol hmm oh ah
wait hold go ahead carry continue proceed keep going try good great nice perfect fine cool awesome right wrong
fair enough sounds look looks seems lgtm well now one other another first second both sec minute moment back
today morning let lets think mean meant say said tell know want need like maybe really actually obviously
anyway bit little get got make makes sense thing things stuff way something anything everything still even
much more yet cannot cant dont didnt doesnt im ill ive id thats whats work works last next previous same
different difference between explain understand summarize summarise option done stop ignore message never mind
fix change changes recent implement following plan commit push pr ship
danke dank vielen bitte ja nein gut weiter mach sieht aus passt genau merci oui non accord vas bien bon
gracias si sí vale adelante favor sigue bueno obrigado obrigada sim não pode grazie va bene avanti
да нет спасибо пожалуйста хорошо продолжай давай отлично
"""
_IDLE = FILLER.union(_TALK.split())
_IDLE_UNSPACED = (
    "好的|继续|谢谢|可以|没问题|明白|辛苦了|提交"
    "|お願い|大丈夫|了解|続け|進め|コミット|[\u3041-\u309f好就这样吧]"
)


def subject_words(prompt: str) -> list[str]:
    """In order, each once. There are none in "yes, do that one" or "commit and push"."""
    words = words_of(prompt if prompt.isascii() else re.sub(_IDLE_UNSPACED, " ", prompt))
    telling = (word for word in words if word not in _IDLE and not (word.isascii() and word.isdigit()))
    return [word for word in dict.fromkeys(telling) if len(word) > 1]


def is_talk(word: str) -> bool:
    return word in _IDLE
