import pytest

from hermit.search.index import Index
from hermit.search.ranking import matches, rank

CODE = [
    "get_user_id returns None for guests",
    "Get the id of a user from the session",
    "parseHTTPResponse drops trailers",
    "Tokens are checked in src/auth/tokens.py",
    "Test tokens live in tests/auth/fixtures.py",
    "Never commit with --no-verify",
    "Verify each commit before you push",
    "The engine is written in C++17",
    "The launcher is written in C#",
    "The driver is written in C",
    "Copy folders with cp -R",
    "Load .env before starting",
    "Each env has its own bucket",
    "Actions on github build the image",
    "Kubernetes restarts unhealthy pods",
    "The café menu is cached",
    "Port 8080 serves the API",
    "Port 8081 serves metrics",
]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("get_user_id", "get_user_id"),
        ("getUserId", "get_user_id"),
        ("getuserid", "get_user_id"),
        ("what does getUserId return?", "get_user_id"),
        ("parse_http_response", "parseHTTPResponse"),
        ("http response", "parseHTTPResponse"),
        ("parseHTTP", "parseHTTPResponse"),
        ("src/auth/tokens.py", "src/auth/tokens.py"),
        ("tokens.py", "src/auth/tokens.py"),
        ("auth/tokens.py", "src/auth/tokens.py"),
        ("--no-verify", "--no-verify"),
        ("C++", "C++17"),
        ("c#", "C#"),
        ("C", "driver"),
        ("-R", "cp -R"),
        (".env", ".env"),
        ("GitHub", "github"),
        ("kube", "Kubernetes"),
        ("kuberentes", "Kubernetes"),
        ("kubernets", "Kubernetes"),
        ("cubernetes", "Kubernetes"),
        ("restarting", "Kubernetes"),
        ("cafe", "café"),
        ("８０８１", "8081"),
        ("port 8081", "8081"),
    ],
)
def test_code_is_found_however_it_is_spelt(either_way, query, expected):
    assert expected in either_way(*CODE).recall(query)[0]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("缓存", "发布前先清理缓存"),
        ("缓存应该怎么处理", "发布前先清理缓存"),
        ("库", "数据库"),
        ("キャッシュ", "デプロイ"),
        ("ログはいつ消えますか", "本番"),
        ("캐시", "배포"),
        ("백업은 언제 하나요", "데이터베이스"),
        ("документация", "Перед"),
        ("ฐานข้อมูล", "สำรอง"),
    ],
)
def test_other_scripts_are_searched(either_way, facts, query, expected):
    [found] = either_way(*facts).recall(query)
    assert expected in found


@pytest.mark.parametrize(
    "query",
    [
        "best recipe for banana bread",
        "how tall is Mount Everest",
        "asdfghjkl",
        "xqzv wkpj",
        "今天天气很好",
        "チョコレートが好きです",
        "오늘 날씨가 좋습니다",
        "рецепт борща",
        "🙂🙂",
        "?!",
        "",
        "\ud800\x00",
    ],
)
def test_an_unrelated_query_finds_nothing(either_way, facts, query):
    assert either_way(*facts).recall(query) == []


def test_a_memory_is_found_by_meaning_alone(with_model, facts):
    assert with_model(*facts).recall("authentication")[0] == "JWT middleware guards /admin"
    assert with_model(facts[0]).recall("authentication") == [facts[0]]


def test_the_irrelevant_tail_is_dropped(with_model, facts):
    assert with_model(*facts).recall("upload size limit", limit=10) == ["Uploads are limited to 10 MB"]


def test_an_exact_code_ranks_first_among_a_thousand_like_it(vector_of):
    index = Index()
    for number in range(4000, 5000):
        # Most lines get a vector that suits the query better than the right line's does.
        vector = vector_of("The disk is full" if number == 4012 else "Error E4013 means a failure")
        index.put(str(number), f"Error E{number} means fault {number % 7}", vector)
    for query in ("E4012", "e4012", "what does error E4012 mean?"):
        assert rank([index], query, vector_of(query), limit=5)[0] == "4012"
    assert rank([index], "E9999", vector_of("E9999"), limit=5) == []


def test_a_word_past_what_the_model_reads_is_found(with_model, facts):
    long = "The quarterly report lists each region and its sales. " * 35 + "Ask about zookeeper."
    assert with_model(*facts, long).recall("zookeeper")[0] == long


def test_a_memory_without_a_vector_ranks_by_its_words(with_model, facts):
    project = with_model(*facts)
    project.index.put("new", "The staging database is reset on Mondays", None)
    assert project.recall("when is the staging database reset")[0] == "new"
    assert project.recall("which database is primary")[0] == "Postgres 15 is the primary database"


def test_several_indexes_rank_as_one(with_model, facts, vector_of):
    whole = with_model(*facts, *CODE)
    parts = [with_model(*(facts + CODE)[start::7]).index for start in range(7)]
    for query in ("tests", "written language", "kuberentes", "user session", "缓存"):
        assert rank([Index(), *parts], query, vector_of(query), limit=5) == whole.recall(query) != []


def test_the_filter_is_asked_about_few_memories(without_model):
    project = without_model(*(f"deploy step {number}" for number in range(500)))
    asked = []
    assert len(project.recall("deploy", keep=lambda id: asked.append(id) or True)) == 5
    assert len(asked) <= 30


def test_the_filter_does_not_lose_a_rare_kind(without_model):
    lesson = "A long lesson that mentions a deploy only in passing"
    project = without_model(lesson, *(f"deploy step {number}" for number in range(500)))
    assert project.recall("deploy", keep=lambda id: id == lesson) == [lesson]


def test_a_query_of_common_words_still_matches_them(without_model):
    assert without_model("To be or not to be", "Ship on Friday").recall("to be") == ["To be or not to be"]


def test_nothing_to_search_finds_nothing(without_model):
    assert rank([], "deploy", None, limit=5) == []
    assert without_model().recall("deploy") == []
    assert without_model("...", "🙂").recall("deploy") == []
    assert without_model("deploy").recall("deploy", limit=0) == []


@pytest.mark.parametrize(
    ("text", "query"),
    [
        (
            "The gateway adds CORS headers for the storefront and strips cookies from every cached page",
            "enable CORS",
        ),
        ("يتم النشر على الخادم", "خادم"),
        ("خادم الاختبار بطيء", "بالخادم"),
        ("نرسل السجلات للخادم", "والخادم"),
        ("הפריסה מתבצעת בשרת הראשי", "שרת"),
        ("שרת הבדיקות איטי", "והשרת"),
        ("Dağıtım cuma günü", "dagitim"),
        ("dagitim cuma gunu", "DAĞITIM"),
        ("Błąd połączenia z bazą", "blad"),
        ("Run ruff before committing", "linting"),
        ("Take the lock before writing", "mutex"),
        ("The repo has two remotes", "repository"),
    ],
)
def test_a_word_is_found_in_the_forms_that_people_type(either_way, facts, text, query):
    assert either_way(text, *facts).recall(query)[0] == text


def test_an_answer_is_strong_and_a_near_miss_is_weak(either_way, facts):
    project = either_way(*facts)

    def strengths(query):
        return [match.strong for match in matches([project.index], query, project.embed(query), limit=5)]

    assert strengths("which database is primary")[0]
    assert set(strengths("how are database passwords rotated")) == {False}


def test_a_longer_list_of_results_begins_with_the_shorter_one(with_model):
    jobs = ("Deploy", "Test", "Restart", "Monitor", "Back up", "Scale", "Build", "Document")
    parts = ("API", "worker", "database", "cache", "gateway", "scheduler", "mailer", "search service")
    project = with_model(*(f"{job} the {part} on the staging server" for job in jobs for part in parts))
    for query in ("staging server", "deploy the worker to staging", "what runs on staging"):
        vector = project.embed(query)
        whole = matches([project.index], query, vector, limit=100)
        assert len(whole) > 32
        for limit in (1, 5, 21, 30, 31, 33):
            assert matches([project.index], query, vector, limit=limit) == whole[:limit]


def test_a_question_in_another_language_finds_its_technical_term(with_model, facts):
    query = "Gdzie znajdę ustawienia kolejki oraz harmonogramu zadań dla Celery?"
    assert with_model(*facts).recall(query)[0] == "Background jobs go through Celery"


def test_a_memory_of_one_letter_is_never_a_strong_match(either_way):
    project = either_way("x", "Deploys are on Fridays")
    for query in ("x", "what is plan x"):
        found = matches([project.index], query, project.embed(query), limit=5)
        assert not any(match.strong for match in found)


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("数据校验用什么库", "使用 pydantic 进行数据验证"),
        ("エラーが出たときの手順", "エラーメッセージを解析する"),
        ("which branch", "main ブランチで作業する"),
        ("コミットの書き方", "commit messages: imperative"),
    ],
)
def test_chinese_and_japanese_match_by_a_few_words_and_by_their_english_terms(either_way, query, answer):
    assert either_way(answer, "请求超时为五秒", "画像は圧縮して保存する").recall(query)[:1] == [answer]
