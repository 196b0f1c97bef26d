"""An import's summary, in words."""

from hermit_cli.console.api import Json
from hermit_cli.console.terminal import counted, say
from hermit_cli.importing.syncing import ACTIONS

_SHOWN = 10
_SIGNS = {"updated": "~", "retired": "-", "returned": "^", "rescoped": ">"}
_STAYING = {"kept": "as a person left it", "forgotten": "forgotten", "unticked": "unticked in the app"}
_DECIDABLE = ("forgotten", "corrected", "expired")


def describe(summary: Json) -> None:
    limit = None if summary["dryRun"] else _SHOWN
    for report in summary["files"]:
        _describe_file(report, limit)
    say(*(f"{name}: no longer among the rules files" for name in summary["deleted"]))
    say(*(f"Left out {entry['file']}: {entry['reason']}" for entry in summary["leftOut"]))
    if not summary["files"] and not summary["deleted"]:
        return
    for change in summary["changes"][:limit]:
        scope = f" to {', '.join(change['paths']) or 'everywhere'}" if change["action"] == "rescoped" else ""
        _show(
            f"{_SIGNS[change['action']]} [{change['id']}] ", change["text"], f" ({change['action']}{scope})"
        )
        _show("    was: ", change["before"])
    if more := sum(summary[action] for action in ACTIONS) - len(summary["changes"][:limit]):
        say(f"and {counted(more, 'more change', 'more changes')}")
    for each in summary["guarded"][:limit]:
        _show(f"* [{each['id']}] ", each["text"], "" if each["guards"] else " (no longer guarded)")
        _show_guards(each)
    _describe_clashes(summary["clashes"], summary["clashed"])
    say(*(f"{warning} It will ask first." for warning in summary["warnings"]))
    changed = ", ".join(f"{summary[action]:,} {action}" for action in ACTIONS if summary[action])
    outcome = f"{counted(summary['new'])} to {summary['project']}{changed and f' ({changed})'}"
    outcome += f" for {summary['cost']:,.2f} credits" if summary["cost"] else ""
    if summary["dryRun"]:
        say(f"Would save {outcome}. Nothing was saved.")
    else:
        has_written = summary["new"] or summary["updated"] or summary["returned"]
        say(f"Saved {outcome}." + ("" if has_written else " Comparing counts as one read."))
    say(*dict.fromkeys(notice for report in summary["files"] for notice in report.get("notices", ())))


def _describe_file(report: Json, limit: int | None) -> None:
    counts, statuses = report["counts"], [item["status"] for item in report["items"]]
    others = {"updated": "edited", "returned": "back"} | _STAYING
    parts = {
        "already there": counts["duplicates"] - sum(status in others for status in statuses),
        **{label: statuses.count(status) for status, label in others.items()},
        "with a secret redacted": counts["redacted"],
    }
    scope = f" (only in {', '.join(report['paths'])})" if report["paths"] else ""
    counted_parts = "".join(f", {count:,} {label}" for label, count in parts.items() if count)
    say(f"{report['file']}{scope}: {counts['new']:,} new{counted_parts}")
    if limit:
        # A guard will stop an agent, so it is shown even to someone who skipped the preview.
        guarded = [item for item in report["items"] if item["status"] == "new" and item.get("guards")]
        for item in guarded[:limit]:
            _show("  + ", item["text"])
            _show_guards(item)
        if len(guarded) > limit:
            say(f"  + and {len(guarded) - limit:,} more with guards, which `hermit guards` lists")
    else:
        for item in report["items"]:
            if item["status"] == "new":
                _show("  + ", item["text"], f" ({item['kind']})")
                _show_guards(item)
            elif item["status"] in _STAYING:
                _show("  = ", item["text"], f" ({_STAYING[item['status']]})")
        if unlisted := counts["new"] - statuses.count("new"):
            say(f"  + and {unlisted:,} more")
    # What a file has always left out is no news at each sync, unless that is all of it.
    skipped = report["skipped"] if counts["new"] or not counts["found"] or not limit else []
    for part in skipped[:limit]:
        line = f" line {part['line']}" if part["line"] else ""
        say(f"  skipped{line} ({part['reason']}): {part['excerpt']}")
    if limit and len(skipped) > limit:
        say(f"  skipped {len(skipped) - limit:,} more, which --dry-run lists")


def _describe_clashes(clashes: list[Json], total: int) -> None:
    for clash in clashes:
        say(f"! {clash['source']}: {clash['explanation']}")
        _show("    file:   ", clash["file"])
        _show(f"    memory: [{clash['id']}] ", clash["memory"])
    if total > len(clashes):
        say(f"! and {total - len(clashes):,} more")
    if any(clash["reason"] in _DECIDABLE for clash in clashes):
        say("To settle these, run it again with --prefer file or --prefer memory.")


def _show_guards(item: Json) -> None:
    say(*(f"      guard: {guard}" for guard in item.get("guards", ())))


def _show(start: str, text: str | None, end: str = "") -> None:
    if text is not None:
        # After a block it gets a line of its own, so that it is not taken for part of a command.
        ending = f"\n{end.strip()}" if "\n" in text else end
        first, *rest = (text + ending).expandtabs(4).splitlines()
        say(start + first, *(f"        {line}" for line in rest))
