"""Whether a text forbids, obliges, advises or orders. Import, delivery, guards and learning all ask here."""

import re

from hermit.wording.vocabulary import Vocabulary, words_of

BANS = Vocabulary("""
never dont donts mustnt do_not must_not should_not shouldnt may_not forbid forbids forbidden prohibit
prohibited banned disallow disallowed off_limits not_allowed ❌ 🚫 ⛔ ✗ ✘ nie niemals verbot verbote
verboten jamais interdit interdits interdite nunca prohibido proibido vietato нельзя никогда запрещено
запрещены запрещается 禁止 严禁 嚴禁 不要 不得 不能 不准 不许 不允许 不允許 不应 不應 切勿 请勿 請勿 绝不
厳禁 不可 禁じ てはいけ ではいけ てはなら ではなら ないで ないこと ないように べきではな しない 使わない
行わない 書かない 含めない 入れない 作らない 残さない 금지 마세요 않는다
""")
WARNINGS = Vocabulary("""
avoid avoids avoiding avoided vermeide vermeiden évitez éviter eviter evita evite evitar избегайте 避免 避け
""")
MUSTS = Vocabulary("""
always must shall mandatory required enforced immer muss müssen toujours doit doivent siempre sempre debe
deben deve всегда обязательно должен должны 必须 必須 务必 務必 始终 始終 一律 总是 确保 確保 要求 必ず 常に
絶対 厳守 遵守 徹底 要承認 なければ ること うこと すこと くこと 반드시 항상 필수
""")
SHOULDS = Vocabulary("""
should prefer prefers preferred ensure make_sure require requires needs need_to has_to have_to
soll 应 應 优先 優先 建议 尽量 推奨 べき ください 下さい 必要 해야
""")
# These may also merely describe.
ADVICE = SHOULDS | Vocabulary("only every all instead_of rather_than unless statt nur")
NEGATIONS = (
    BANS
    | WARNINGS
    | Vocabulary("""
no not cannot cant wont isnt arent doesnt didnt wasnt nicht kein keine keinen nao não pas non mai niet
не لا לא 不 勿 ない ません 않
""")
)
# As a heading, these turn what is listed under them into what not to do.
_FAULTS = Vocabulary("""
no not nicht bad wrong incorrect deprecated mistakes pitfalls antipattern antipatterns anti_pattern
anti_patterns non_goals out_of_scope
""")
_ORDERS = Vocabulary("""
always never do dont avoid use prefer keep run write add ask make ensure follow be put include implement
create remove delete check verify read set let leave treat consider provide utilize utilise favor favour
apply handle define only please no update pin prioritize prioritise think explain validate respond reply
answer return throw place store wrap split stop try choose minimize minimise optimize optimise
""")
# Chinese opens an order with its verb, and Japanese closes one with it.
_UNSPACED_ORDER = (
    r"^(?:使用|保持|遵循|运行|编写|添加|更新|先)|(?:する|使う|従う|書く|置く|行う|使用|配置|準拠|実行)。?$"
)


def is_ban(text: str) -> bool:
    """It forbids something, as "Never push to main" and "Use pnpm, not npm" do."""
    return BANS.found_in(text) or ", not " in text or text.endswith(("ない", "ない。"))


def is_must(text: str) -> bool:
    return MUSTS.found_in(text)


def is_order(text: str) -> bool:
    """It is addressed to its reader, as "Keep commits small" is."""
    first, _, rest = text.partition(" ")
    words = words_of(first)
    if len(words) == 1 and words[0] in _ORDERS.words and rest and first[-1].isalpha():
        return True
    return not text.isascii() and re.search(_UNSPACED_ORDER, text) is not None


def heads_bans(label: str) -> bool:
    """Whether the things under this heading or lead-in would say the opposite without it."""
    return any(words.found_in(label) for words in (BANS, WARNINGS, _FAULTS))
