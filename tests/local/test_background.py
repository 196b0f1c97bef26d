"""Queues and schedules."""

from datetime import UTC, datetime

import pytest
from botocore.exceptions import ClientError

from hermit.times import SECOND
from hermit_local.background import fire_if_due
from hermit_local.folder import Folder
from hermit_local.template import read_document


def send(stack, body, delay=0):
    stack.runtime.client("sqs").send_message(
        QueueUrl=stack.settings.chore_queue, MessageBody=body, DelaySeconds=delay
    )


def deliver(stack, failing=()):
    """The bodies that one batch carried."""
    records = []

    def function(name, event):
        records.extend(event["Records"])
        return {
            "batchItemFailures": [{"itemIdentifier": r["messageId"]} for r in records if r["body"] in failing]
        }

    stack.queues.deliver(stack.template.queues["ChoreQueue"], function)
    return [record["body"] for record in records]


def test_a_message_waits_out_its_delay(hermit):
    send(hermit.stack, "later", delay=30)
    assert deliver(hermit.stack) == []
    hermit.clock.advance(seconds=30)
    assert deliver(hermit.stack) == ["later"]
    assert hermit.messages() == []


def test_a_delay_that_sqs_would_refuse_is_refused(hermit):
    with pytest.raises(ClientError, match="InvalidParameterValue"):
        send(hermit.stack, "too late", delay=901)


def test_only_the_failed_message_returns_and_it_ends_as_a_dead_letter(hermit):
    queue = hermit.stack.template.queues["ChoreQueue"]
    send(hermit.stack, "good")
    send(hermit.stack, "bad")
    assert deliver(hermit.stack, failing=["bad"]) == ["good", "bad"]
    assert deliver(hermit.stack) == []
    returns = []
    for _ in range(queue.max_receives + 1):
        hermit.clock.advance(seconds=queue.visibility_seconds)
        returns += deliver(hermit.stack, failing=["bad"])
    assert returns == ["bad"] * (queue.max_receives - 1)
    assert [message.queue for message in hermit.messages()] == [queue.dead_letters]


def test_messages_and_their_delays_survive_a_restart(tmp_path):
    with Folder(tmp_path).opened() as stack:
        send(stack, "in hand")
        send(stack, "later", delay=600)
        deliver(stack, failing=["in hand"])
    with Folder(tmp_path).opened() as stack:
        stack.queues.resume()
        assert deliver(stack) == ["in hand"]
        [waiting] = stack.queues.messages()
        assert (waiting.body, waiting.visible_at - waiting.sent_at) == ("later", 600 * SECOND)


def test_the_monthly_reset_fires_once_a_month_even_if_late(hermit, monkeypatch):
    fired = []
    monkeypatch.setattr(hermit.stack, "invoke", lambda function, event: fired.append(event["time"]))
    [monthly] = [
        schedule for schedule in hermit.stack.template.schedules if schedule.function == "monthly_reset"
    ]
    for moment in ((1, 15), (1, 31, 23, 59), (2, 1), (2, 2), (4, 20)):
        hermit.clock.set(datetime(2027, *moment, tzinfo=UTC))
        fire_if_due(hermit.stack, monthly)
    assert fired == ["2027-01-01T00:00:00Z", "2027-02-01T00:00:00Z", "2027-04-01T00:00:00Z"]


def test_the_hourly_run_raises_the_alarm_until_a_missed_reset_is_made_up(hermit, caplog):
    def alarm_sounds():
        caplog.clear()
        hermit.run_schedule("maintenance")
        watched = read_document()["Resources"]["ResetOverdueMetric"]["Properties"]["FilterPattern"]
        return any(f'"{message}"' in watched for message in caplog.messages)

    hermit.user("demo").api.post("/projects/api/memories", json={"text": "Use pnpm"})
    hermit.clock.set(datetime(2027, 2, 1, 1, tzinfo=UTC))
    assert not alarm_sounds()
    hermit.clock.advance(hours=6)
    assert alarm_sounds()
    hermit.run_schedule("monthly_reset")
    assert not alarm_sounds()


def test_a_request_outside_the_functions_role_is_noticed(hermit, monkeypatch):
    def handler(event, context):
        send(hermit.stack, "not for this function to send")

    monkeypatch.setattr("hermit_local.functions.load_handler", lambda function: handler)
    hermit.invoke("monthly_reset", {})
    assert "sqs:SendMessage on ChoreQueue" in hermit.stack.refusable.pop()


def test_only_the_hourly_run_counts_as_one(hermit, user, caplog):
    caplog.set_level("INFO", "hermit")
    resources = read_document()["Resources"]
    counted = resources["HourlyRunsMetric"]["Properties"]
    assert (
        resources["MaintenanceSilentAlarm"]["Properties"]["MetricName"]
        == counted["MetricTransformations"][0]["MetricName"]
    )
    user.api.post("/projects/api/memories", json={"text": "Use pnpm"})
    user.api.delete("/projects/api")
    assert hermit.deliver()
    hermit.run_schedule("maintenance")
    assert sum(f'"{message}"' in counted["FilterPattern"] for message in caplog.messages) == 1


@pytest.mark.model
@pytest.mark.parametrize("function", ["mcp", "rest"])
def test_the_warming_schedule_loads_the_model_and_is_not_run_locally(hermit, function):
    assert hermit.run_schedule(function) == {"model": True, "table": True}
    assert function not in [schedule.function for schedule in hermit.stack.template.schedules]


@pytest.mark.without_model
def test_warming_without_the_model_does_not_fail(hermit):
    assert hermit.run_schedule("rest") == {"model": False, "table": True}


def test_a_new_stack_is_quiet_and_a_stopped_schedule_alarms():
    resources = read_document()["Resources"]
    alarm = resources["MaintenanceSilentAlarm"]["Properties"]
    [metric] = resources["HourlyRunsMetric"]["Properties"]["MetricTransformations"]
    # Before the first run there is no data, or one period of zeros. Once it stops, the zeros go on.
    assert alarm["TreatMissingData"] == "notBreaching" and float(metric["DefaultValue"]) < alarm["Threshold"]
    assert alarm["Period"] > 3600 and 1 < alarm["DatapointsToAlarm"] <= alarm["EvaluationPeriods"]
