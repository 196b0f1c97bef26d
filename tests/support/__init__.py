"""The test harness. Fixtures are in tests/conftest.py.

`hermit` is an empty stack in memory. Requests go through the gateway's events to the real handlers.
An exception that escapes a handler is raised in the test. A test also fails, at teardown, for a request
that the function's role in template.yaml forbids, or an expression that only the emulator accepts.

    def test_a_memory_is_seen_by_another_instance(hermit):
        user = hermit.user("user", scope="write", credits=0)   # again with the same name: another key
        saved = user.tool("hermit_remember", project="acme/api", text="Use pnpm")   # .text, .is_error
        assert user.on(hermit.instance()).api.get("/projects/acme/api/memories").json()["memories"]
        assert user.credit() == 49.94
        assert hermit.http().get("/healthz").status_code == 200   # anonymous, keeps cookies

Settings     @pytest.mark.settings(rate_limit=3), or hermit.configure(allowance=100): Settings' fields.
Time         It starts at clock.START and gains a microsecond a reading. hermit.clock() reads it;
             hermit.clock.now(), .advance(days=1) and .set(datetime).
Queues       Nothing is delivered before hermit.deliver(). hermit.messages() lists what is waiting.
Schedules    hermit.run_schedule("monthly_reset"). Any other event: hermit.invoke(function, event).
Storage      hermit.items() decodes every item. Expired ones stay until hermit.remove_expired().
Real clients `with hermit.listen() as url:` serves this stack on loopback, with settings.url to match.
Model        The real one. Mark a test `model` if it cannot pass on keywords, and `without_model` to test
             that fallback or to save thousands of memories quickly.

Faults (see faults.py), for DynamoDB unless `service=` says otherwise:

    hermit.faults.fail(Fault.CONFLICT, "TransactWriteItems", times=2)
    hermit.faults.fail(Fault.LOST_ANSWER, after=3)            # the fourth request commits, then times out
    hermit.faults.fail(Fault.ERROR, after=3, times=ALWAYS)    # an outage: to storage, the same as a crash
    hermit.faults.before("TransactWriteItems", lambda: other.tool(...))   # interleave, once
    hermit.faults.hook = lambda request: Fault.THROTTLE if "CREDIT" in request.text else None
    hermit.faults.lag.reads_of = lambda key: 3   # so many reads still see an item as it was before
    hermit.faults.clear()
    with hermit.faults.recording() as requests: ...           # .service, .operation, .parameters

`served` runs `hermit serve` as a process (see served.py). `shared_data` is the folder ../shared.
"""
