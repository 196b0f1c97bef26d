"""Programmers' words that the model does not connect: it has no idea that ruff is a linter."""

from collections import defaultdict
from collections.abc import Iterable

from hermit.search.terms import term_of, tokens

# Each word of a group stands in for the others.
_SAME = """
repo repository; db database; env environment; doc documentation; config configuration setting
dep dependency; dir directory folder; auth authentication login; k8s kubernetes; postgres postgresql pg
js javascript; ts typescript; py python; golang go; wasm webassembly; dev development; prod production
var variable; arg argument; param parameter; func function fn; lib library; pkg package; msg message
spec specification; perf performance; compat compatibility; i18n internationalization localization translation
a11y accessibility; ticket issue; pr pull; mock stub fake; delete remove; compile build; container docker
credential secret; example sample; exception error; ai llm; format formatter fmt rustfmt gofmt; lint linter
bundle bundler; debug debugger; upgrade bump update; start launch; mongo mongodb; dynamo dynamodb; mutex lock
"""
# Rules in Chinese or Japanese are half English, and a question may use either half.
_TRANSLATED = """
test テスト 测试; commit コミット 提交; push プッシュ 推送; branch ブランチ 分支; merge マージ 合并
pr プルリク; build ビルド 构建; deploy デプロイ 部署; release リリース 发布; review レビュー 评审
dependency library package 依存 ライブラリ パッケージ 依赖; version バージョン 版本; lint リント 解析
update upgrade 更新 アップデート 升级; format フォーマット 整形 格式; doc ドキュメント 文書 文档
comment コメント 注释; error exception エラー 例外 错误 异常; bug バグ 不具合; log ログ 日志
database db データベース; migration マイグレーション 迁移; config 設定 配置; secret 機密 シークレット 密钥
naming 命名 名前; directory folder ディレクトリ フォルダ 目录; validation バリデーション 検証 校验 验证
coverage カバレッジ 覆盖; mock モック; delete 削除 删除; component コンポーネント 组件; auth 認証 认证
translation 翻訳 翻译; ui 画面 页面; command コマンド 命令; install インストール 安装; function 関数 函数
"""
# Words for a job, and the tools that do it.
_TOOLS = """
lint linter: ruff eslint clippy flake8 pylint golangci rubocop biome oxlint ktlint detekt swiftlint shellcheck
format formatter: prettier rustfmt gofmt gofumpt fmt isort biome spotless dprint
typecheck typing: mypy pyright basedpyright tsc phpstan
test: pytest jest vitest mocha rspec junit phpunit unittest nextest
mock: mockito mockk moq sinon
e2e: playwright cypress selenium puppeteer
bundle bundler: webpack vite esbuild rollup tsup tsdown turbopack rspack
orm: prisma drizzle sqlalchemy typeorm sequelize hibernate gorm
database db: postgres postgresql mysql mariadb sqlite mongodb dynamodb
migration: alembic flyway liquibase
manager: npm pnpm yarn bun
manager: pip poetry pipenv uv conda
build: maven gradle bazel
bump upgrade: dependency
"""


def _telling_piece(word: str) -> str:
    """An unspaced word is indexed in pieces, and the second is the least likely to be another word's."""
    return word if word.isascii() else tokens(word)[0].words[:2][-1]


_GROUPS = [
    list(map(_telling_piece, group.split())) for group in (_SAME + _TRANSLATED).replace("\n", ";").split(";")
]
_JOBS = [tuple(map(str.split, line.split(":"))) for line in _TOOLS.strip().splitlines()]


def _by_term(entries: Iterable[tuple[list[str], list[str]]]) -> dict[int, list[str]]:
    related = defaultdict[int, list[str]](list)
    for words, others in entries:
        for term in set(map(term_of, words)):
            related[term] += others
    return dict(related)


_OTHER_WORDS = _by_term([*((group, group) for group in _GROUPS), *((jobs, tools) for jobs, tools in _JOBS)])
_PEERS = _by_term((tools, tools) for _, tools in _JOBS)


def other_words(word: str) -> list[str]:
    """Its synonyms and, for a job, the tools that do it."""
    return _OTHER_WORDS.get(term_of(word), [])


def peers(word: str) -> list[str]:
    """The tools that do the same job as this one."""
    return _PEERS.get(term_of(word), [])


def do_one_job(term: int, other: int) -> bool:
    return other in map(term_of, _PEERS.get(term, []))
