from tests.support.memories import path, save


def test_both_routes_say_what_they_show(user):
    memory = save(user, "Refunds go through src/billing.py")
    start = user.api.post(path("shop", "/context"), json={"paths": ["a.py"]}).json()
    later = user.api.post(path("shop", "/relevant"), json={"prompt": "fix refunds"}).json()

    for reply in (start, later):
        (shown,) = reply["memories"]
        assert (reply["project"], shown["id"], shown["mentions"]) == (
            "shop",
            memory["id"],
            ["src/billing.py"],
        )
        assert shown["line"] in reply["text"]
