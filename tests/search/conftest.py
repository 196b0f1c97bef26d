from functools import cache

import pytest

from hermit.conflicts.similarity import similar
from hermit.search.embedding import Embedder
from hermit.search.index import Index
from hermit.search.model import ModelUnavailable, default_folder, fetch_model
from hermit.search.ranking import rank


class Project:
    """An index whose ids are the texts themselves."""

    def __init__(self, embed, texts):
        self.embed = embed
        self.index = Index()
        for text in texts:
            self.index.put(text, text, embed(text))

    def recall(self, query, limit=5, keep=None):
        return rank([self.index], query, self.embed(query), limit=limit, keep=keep)

    def similar(self, text, **options):
        return similar(self.index, text, self.embed(text), **options)


@pytest.fixture(scope="session")
def search_model_folder():
    try:
        fetch_model(default_folder())
    except ModelUnavailable as error:
        pytest.skip(f"The search model could not be fetched: {error}")
    return default_folder()


@pytest.fixture(scope="session")
def vector_of(search_model_folder):
    embedder = Embedder(search_model_folder)
    return cache(lambda text: embedder.embed([text])[0])


@pytest.fixture
def with_model(vector_of):
    return lambda *texts: Project(vector_of, texts)


@pytest.fixture
def without_model():
    return lambda *texts: Project(lambda text: None, texts)


@pytest.fixture(params=["with_model", "without_model"])
def either_way(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def facts():
    return [
        "JWT middleware guards /admin",
        "Tests run on Jest",
        "Use pnpm, not npm",
        "Postgres 15 is the primary database",
        "Money is stored as integer cents",
        "Errors are reported to Sentry",
        "Background jobs go through Celery",
        "Uploads are limited to 10 MB",
        "发布前先清理缓存",
        "数据库每晚自动备份",
        "デプロイの前にキャッシュを削除する",
        "本番のログは三十日で消える",
        "배포 전에 캐시를 삭제합니다",
        "데이터베이스는 매일 밤 백업합니다",
        "Перед релизом нужно обновить документацию",
        "ต้องสำรองฐานข้อมูลทุกคืน",
    ]
