"""The shapes of sentence from which a guard may be derived, and the words that put one in doubt.

From `BAN` on, the patterns read lower-case text in which each piece of code is one character, a `CODE`.
"""

from hermit.guards.naming import PACKAGE_MANAGERS

FIRST_MARK = 0xE000
CODE = "[\ue000-\uefff]"
NOT_CODE = "[^\ue000-\uefff]"
LIST = rf"{CODE}(?:(?:, ?| ?/ ?|,? (?:or|and|nor) )(?:the |bare |raw |\w+ under )?{CODE})*+"
NARROWING = (
    r"\b(?:when|whenever|if|while|during|before|after|until|once|without|where|in|on|for|inside|within|under"
    r"|outside|against|from|together|twice|unnecessar\w+|excessive\w*)\b"
)

_BRANCH = r"(?:the )?(?:`([\w./-]+)`|(main|master|develop|trunk)\b)(?: branch)?"
PUSH_TO = (
    r"(?i)(?<!git )\b(?:(?:commit (?:or|and) )?(force[- ])?push(?:ing|es)?(?: changes| commits| or commit)?"
    rf"(?: directly| straight)?|commit(?: directly| straight|(?= to (?:the )?`?ma[is])))(?(1)(?: to)?| to)"
    rf" {_BRANCH}(?:(?:/| or ){_BRANCH})?"
)
# A held call goes ahead when it is repeated, so "unless asked" is no exception to a guard.
UNLESS_ASKED = (
    r",? \(?(?:unless (?:(?:the|a|user|i|you|are|were|it|is|\w+ly) ){0,4}"
    r"(?:ask|request|instruct|told|tell|approv|authori[sz])\w*"
    r"|without (?:[\w'-]+ ){0,3}?(?:approval|permission|asking|confirmation|consent|being asked))"
    rf"(?:(?! (?:or|and) (?!\w+ed\b)){NOT_CODE})*?(?=[.;—]|$)"
)
# People ask for these every day, and would have each held.
ROUTINE = r"run (?:\w+|gh .*|git (?:add|commit|push|pull|merge|branch|checkout|switch)|.*test.*)"
_TRAILER = (
    r"(?:add|include|put|append|(?<=no ))[^.;:—]{{0,60}}?(?:{})(?:(?!unless|except|when|if | is )[^.;])*"
)
# Prose that stands for code.
IDIOMS = {
    r"force[- ]push(?:ing|es)?": "`git push --force*`",
    r"amend(?:ing)?(?: (?:existing |previous )?commits| a commit)": "`git commit --amend`",
    r"(?<!to )(?:skip|bypass) (?:the )?(?:git |(?:pre-)?commit )?hooks(?! with| using| \()": "`--no-verify`",
    _TRAILER.format(r"generated with \[?claude|(?:ai|claude|claude code) attribution"): (
        "`git commit *Co-*uthored-*`, `git commit *Generated*Claude*` or `gh pr *Generated*Claude*`"
    ),
    _TRAILER.format("(?<!\\*)co-?author") + "|sign commits as claude": "`git commit *Co-*uthored-*`",
    r"(?:hand-)?(?:edit|modify) (?:the |any )?(?:auto-?)?generated (?:\w+ )?(?:files|code)"
    r"(?! \(| like| such| in | under |:)": (
        "edit `**/generated/**`, `**/__generated__/**`, `**/*.gen.*` or `**/*.generated.*`"
    ),
    r"inline styles": "`style={{`",
    r"lock ?files?(?! \()": "`*.lock`, `*-lock.json` or `*-lock.yaml`",
    r"""["']any["']|any(?= types?\b)|(?<=type )any""": "`any`",
    r"print(?= statements)": "`print`",
    r"(?<=bare )excepts?:?": "`except`",
    r"default exports?": "`export default`",
    r"(?:wildcard|star) imports?": "`import *`",
}
# Code that its author did not set as code.
UNMARKED = (
    rf"(?<![\w.-])(?:(?:{PACKAGE_MANAGERS})(?: (?:install|add))?|pytest|jest|python|sudo|rm -rf"
    r"|git [a-z]+(?: --?[a-z-]+| \.(?= ))+|git (?:commit|push|stash|rebase)|--[a-z-]+"
    r"|console\.\w+(?:\(\))?|@ts-\w+|[\w.]+\(\))(?![\w-]|\.\w)"
)

# Where a clause starts. A quoted one is mentioned, not meant.
_START = (
    r"(?:^|(?<=[.!;:,—–→] )|(?<=[—–])|(?<= - )|(?<= and )|(?<= but )|(?<= so ))"
    r'[^\w\ue000-\uefff"“]{0,4}?'
)
_NEVER = (
    r"(?:(?:(?:you|we|agents?|claude|please|also|tests|code) )?(?:(?:must|should) )?"
    r"(?:never|do not|don'?t|(?:must|should) not|are not allowed to|avoid|no)(?: do| ever)?:?"
    r"|(?:strictly )?(?:forbidden|prohibited|banned|don'ts|things to avoid|what not to do|anti-?patterns)"
    r"(?: \w+){0,2}:|[❌🚫⛔]\ufe0f?)(?: [❌🚫⛔]\ufe0f?)? "
)
_HOW = r"(?:(?:ever|manually|directly|hand)[ -])*"
_EDIT = r"(?:edit|modify|chang|touch|updat|alter|overwrit)(?:e|ing)?|write to|make changes (?:to|in)"
_USE = (
    r"(?:us|run|runn|execut|invok|call|start|add|introduc|import|writ|leav|pass|commit|install|throw|rais"
    r"|access|read|instantiat|creat|delet|remov)(?:e|ing)?|rely on|reach for"
)
_OTHER_VERB = r"(?:create|delete|remove|read|suggest|commit|add|use|run)"
_FILLER = (
    r"(?:(?:the|a|an|any|your|new|raw|bare|plain|direct|native|global|built-in|deprecated|legacy|standard"
    r"|typescript|python|go|rust|react|\w+'s|type|command"
    r"|(?:auto-?)?generated|vendored|translated|from|of|use of) ){0,4}"
)
_FILES = (
    r"(?:(?:files?|anything|code|docs|contents?|folders?|director(?:y|ies)|(?<=generated )\w+(?: \w+)??) "
    r"(?:(?:in|under|at|inside|within|of|like|such as) (?:the )?)?)?"
)
# A few words of prose: what the code is an example of, or another thing that is banned with it.
_THING = (
    rf"(?:(?!{NARROWING}|(?:full|all|entire|whole|existing|use|run|prefer|always|only|just|instead|but)\b)"
    r"[a-z/-]++ ?){1,4}"
)
_THINGS = (
    rf"(?(edit)|(?:{_THING},? ?(?:like|such as|or) |(?=[^.;:—]*\bor )(?:{_THING}, (?:or )?){{1,4}})?)"
    rf"(?P<what>{LIST}(?:(?=[^.;:—]*\bor )(?:, {_THING}){{1,3}}, (?:or )?{LIST}){{0,3}})"
)

# "Never run `a`", "Do not edit files in `a/`", "No `a`".
BAN = (
    rf"{_START}{_NEVER}{_HOW}(?:(?:{_OTHER_VERB},|{_THING}or) {_HOW})?"
    rf"(?:(?P<edit>{_EDIT})(?: or (?:{_EDIT}|{_OTHER_VERB}))?:? {_HOW}{_FILLER}{_FILES}"
    r"|(?:suppress|silence|disable|bypass|skip|install|stage) (?:[a-z-]+ ){0,2}(?:with|using|via|like) "
    rf"|(?P<verb>{_USE})(?: or {_OTHER_VERB})?:? {_HOW}{_FILLER}|{_FILLER}(?={CODE})){_THINGS}"
)
# "Use `b` instead of `a`", "Use `b`, not `a`".
REPLACEMENT = (
    rf"{_START}(?:(?:we|you|this \w+|always|only|must|should) ){{0,3}}"
    r"(?P<verb>use|run|call|import|install|log|build|always prefer|package manager(?::| is))s? "
    r"(?P<between>(?:(?![.;:] )[^—]){1,120}?)(?:,? (?:instead of|rather than)|(?:,| -|(?<=\W)) (?:and )?not"
    rf"|(?<=\W) over) (?:(?:using|running|calling|adding) )?{_FILLER}(?P<what>{LIST})"
)
# "`a` is forbidden", "`a/` is generated: do not edit it".
_GENERATED = (
    r"(?:[^\w\ue000-\uefff]|\b(?:is|are|contains|holds|all|an?|auto|code|files|and)\b){0,20}?"
    r"(?:(?:auto)?generated|managed|maintained|vendored|compiled|build|synced|symlink|frozen|finali[sz]ed)"
    rf"(?:{NOT_CODE}|(?<=by ){CODE}|(?<=from ){CODE}|(?<=to ){CODE}){{0,120}}?"
)
_DO_NOT = r"(?:never|do not|don't|must not|should not) (?:be )?"
_IT = r"\w*(?: it| them| these| this| those)?(?: files?)?"
BAN_AFTERWARDS = (
    rf"{_START}(?:all |the )?(?:(?:auto-?)?generated (?:\w+ ){{0,5}}?|{_FILES})(?P<what>{LIST})"
    r"(?: files?| directory| folder)?"
    r"(?: (?:is|are) (?:strictly )?(?:forbidden|banned|prohibited|not allowed|deprecated)"
    r"| (?:must|should) (?:not|never) be (?:used|run)"
    rf"|(?P<edit>(?:{_GENERATED}|\W{{1,3}}){_DO_NOT}{_HOW}(?:edit|modif|chang|touch){_IT}"
    r"| (?:is|are) read-only)"
    rf"|(?:\W{{1,3}}|(?:,| is| are) [\w -]{{1,30}}\W{{1,3}}(?={_DO_NOT}commit))"
    rf"{_DO_NOT}(?P<verb>commit|use|run){_IT})"
)
BAN_IN_CHINESE = (
    r"(?:^|(?<=[:。，、] )|(?<=[。，]))(?:禁止|严禁|不要|请勿|不得)(?:直接|手动)?"
    rf"(?:(?P<edit>修改|编辑)|使用|运行|执行) ?(?P<what>{LIST})(?: ?(?:类型|命令|文件))?(?=$|[。，])"
)
BAN_IN_JAPANESE = (
    rf"(?:^|(?<=: ))(?P<edit>(?:変更|編集)禁止\w*: )?(?P<what>{LIST})"
    r"(?(edit)$| ?[をは](?:書かない|使わない|使用しない|実行しない|(?:使用)?禁止)(?:（.*）)?(?=$|。))"
)
BANS = (BAN, REPLACEMENT, BAN_AFTERWARDS, BAN_IN_CHINESE, BAN_IN_JAPANESE)
# "Always run `a` with `--b`", "Always use `uv run`".
MUST = (
    rf"{_START}(?:(?P<always>always|must|only) |(?:this \w+ |we )?(?=use|package manager))"
    rf"(?:(?:use|run) (?P<command>{CODE}) with (?:the )?(?P<option>{CODE})"
    r"|(?:uses?|package manager(?::| is)|pass|add|include"
    r"|(?:run|prefix) (?:\w+ ){1,3}(?:with|via|through)) (?:the )?"
    rf"(?P<flag>{CODE})(?: flag| option)?(?: (?:with|to|for|when (?:running|using)) (?P<to>{CODE}))?)"
)
ADVISED = (
    rf"(?:use|run|prefer|via|through|with|always|instead)\W{{1,3}}(?:\w+ )?({LIST})"
    rf"|({LIST}) (?:instead|is|are) ?(?:fine|ok|safe|allowed|\W|$)"
)

# What may stand beside the code without narrowing the rule. Tests are told apart when a guard is matched.
ASIDES = (
    r"\b(?:directly|manually|by hand|yourself|on your own|ever|at all|anywhere|everywhere|alone|locally|here"
    r"|automatically|proactively|(?:in|inside|during) (?:the |an )?agent sessions?"
    r"|for (?:all |ai |coding ){0,2}(?:agents|assistants|claude)"
    r"|under any circumstances|for any reason|at all costs|etc|on the host|in any environment|with git"
    r"|(?:in)?to (?:git|version control|the repo\w*)|(?:from|in) (?:the )?(?:terminal|shell)"
    r"|(?:flag|option|command|statement|call|type|comment|annotation|function|method|macro|keyword|directive"
    r"|clause|block|file|folder|package|module|crate|import|assertion|cast|script|hook|api|decorator|tag"
    r"|component|element|operator|suppression)s?|director(?:y|ies)|library|class|syntax|casting"
    r"|(?:in|on|for|throughout|across) (?:this |the |our |any |all |new |\w+ (?=repos))?"
    r"(?:repos?|repository|project|codebase|monorepo|workspace|commits|files"
    r"|typescript|python(?! \w+ management)|rust|go|test files|tests?"
    r"|(?:production |committed |source |application |library |non-test |test )?code)"
    r"|outside (?:of )?tests"
    r"|for (?:all )?(?:python )?(?:logging|debugging|errors|error handling|everything"
    r"|(?:package|dependency) management"
    r"|(?:running )?tests|testing|dependencies|packages|type (?:hints|annotations)|consistency|readability"
    r"|\w+ safety|(?:better|faster|improved) \w+)"
    r"|to (?:run (?:the )?tests|(?:install|manage|add) (?:packages|dependencies)"
    r"|(?:bypass|skip|silence|suppress|hide|avoid|ensure|(?:work|get) around)(?: [\w-]+){1,4}$)"
    r"|(?:to run|for(?: running)?) (?:all )?(?:python(?: \w+)?|commands)"
    r"|as (?:the|our|a) package manager"
    r"|when (?:committing|contributing|making changes|working(?: with code)?(?= in)"
    r"|(?:writing|editing|changing|modifying|adding|generating) (?:new )?code))\b"
)
CLAUSE_END = (
    r"[.!;:](?: |$)|[—–→]| --? "
    r"|,? (?:because|since|as (?:it|they|this)|so|which|to (?:avoid|prevent|ensure|keep))\b"
    r"|, (?:and |but )?(?:use|run|prefer|always|never|no|not|do|don't|it|they|instead|we|this|these)\b"
)
EXCEPTION = (
    r"\b(?:unless|except\b|(?<=. )exceptions?(?::| is| are)|other than|only (?:if|when|for|in|as)\b"
    r"|(?:if|when|where) needed|last resort|sparingly"
    r"|(?:fine|ok|okay|allowed|acceptable|permitted) (?:in|for|when|if|only)\b)"
)
# A later sentence is an exception to the ban only if it goes on about the same thing.
REFERS_BACK = r"\W*(?:(?:the |one |only )*except|unless|but|however|only|it|its|this|that|they|these|use it)"
CONDITION = r"^\W*(?:in|on|for|inside|within|under|during|before|after|while)\b|\b(?:if|when|whenever)\b"
# A heading under which a rule is not meant for all work.
SPECIAL_CASE = (
    rf"{CONDITION}|\bonly$|^(?:production|ci)$"
    r"|\b(?:examples?|e\.g|bad|wrong|old|legacy|windows|reviewers?|sub-?agents?|mode)\b"
)
