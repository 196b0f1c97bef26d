import pytest

from tests.support.faults import Fault
from tests.support.memories import context, exported, fill, save, search


@pytest.mark.without_model
def test_a_large_project_is_gone_at_once_and_its_name_starts_empty(hermit, user):
    fill(user, [f"Old {n} " + "padding " * 240 for n in range(600)])
    old = exported(user)[0]
    user.api.patch(f"/memories/{old['id']}", json={"text": "Old, edited"})
    warm = user.on(hermit.instance())
    assert context(warm)["total"] == 600

    assert user.api.delete("/projects/shop").status_code == 204
    new = save(user, "New start")

    for reader in (user, warm):
        assert (context(reader)["total"], search(reader, "old"), exported(reader)) == (1, [], [new])
        assert reader.api.get(f"/memories/{old['id']}/history").status_code == 404

    hermit.deliver()
    assert len([item for item in hermit.items() if item["PK"].startswith(("PROJECT#", "ID#"))]) == 4


def test_the_hourly_run_purges_what_the_queue_never_heard_of(hermit, user):
    save(user, "Use pnpm")
    user.api.post("/projects/shop/rename", json={"name": "store"})
    hermit.faults.fail(Fault.DENIED, service="sqs")
    assert user.api.delete("/projects/store").status_code == 204

    hermit.run_schedule("maintenance")

    left = [item["PK"] + item["SK"] for item in hermit.items()]
    assert [key for key in left if key.startswith(("PROJECT#", "ID#", "CHORES")) or "NAME#" in key] == []
