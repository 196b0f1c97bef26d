"""Phrases that tell of a change, or reject one thing for another, in lower case and without accents."""

import re

_CHANGED = r"""(?:moved|migrated|switched|replaced|swapped|dropped|removed|renamed|changed|raised|lowered
    |increased|reduced|bumped|upgraded|downgraded|reverted|reopened|retired|deprecated|abandoned|ditched
    |stopped|converted|rewritten|lifted|relaxed|discontinued|shortened|extended|rebranded)\b"""
CHANGE = re.compile(
    rf"""\b(?:(?<![.:])now(?!\()|nowadays|no\ longer|any\ ?more|henceforth|going\ forward|as\ of|these\ days
    |(?:allowed|permitted|enabled|supported|required|open|on|fine)\ again|back\ (?:on|off)|used\ to\ be
    |(?:^|[:;.]\ |(?:to|please|should|must)\ )stop\ \w+ing
    |(?:is|are)\ (?:gone|obsolete|outdated|deprecated|retired)|end\ of\ life|in\ favou?r\ of
    |(?:we|we've|team|project|was|were|been|has|have|had|got)\ (?:\w+ly\ |just\ )?(?:{_CHANGED}|cut|split)
    |(?:since|after)\ the\ (?:\w+\ )?(?:rebrand|migration|rewrite|upgrade|move|switch|rename|redesign)
    |{_CHANGED}\ (?:\S+\ ){{0,3}}?from\ (?:\S+\ ){{1,4}}?to|(?:migrat|switch|mov|upgrad|downgrad)ed\ to
    |instead(?!\ of)|after\ all|replaces|supersedes|replaced(?=\ (?!(?:with|by|in|on|at|when)\b))
    |jetzt|nun|nicht\ mehr|ab\ sofort|ersetzt|umgestellt|ahora|ya\ no|cambiamos|migramos|agora|nao\ \w+\ mais
    |desormais|maintenant|dorenavant|n(?:e\ |')\w+\ plus|remplace\w?|adesso|non\ \w+\ piu|voortaan|niet\ meer
    |teraz|juz\ nie|artik|теперь|больше\ не|перешли|заменили|отказались|отныне)\b
    |(?:^|[;.]\ ){_CHANGED}|^(?:update|correction):
    |改为|改用|改成|换成|不再|现在|迁移到|废弃|弃用|変更し|移行し|廃止|今後|이제|더\ 이상|변경했|전환""",
    re.VERBOSE,
)
REJECTION = re.compile(
    r"""(?:\b(?:no|not|never|avoid|stop|omit|over|instead\ of|rather\ than
    |statt|nicht|en\ vez\ de|au\ lieu\ de|вместо)|n't)\ (?P<what>(?:[^,.;:()—\n]|[.:(](?=\S)){1,80})""",
    re.VERBOSE,
)
