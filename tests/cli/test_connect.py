import json
import shlex
import shutil
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from hermit_cli.connecting import command_line, config_file, connection, json_text, toml_text
from hermit_cli.hosts import host_named, host_names
from hermit_cli.machine.choices import Choices, choices_for
from tests.support.memories import save

THEIR_HOOK = '{"hooks": [{"type": "command", "command": "echo hi"}]}'
FILES = {
    ".claude.json": '{\n  "numStartups": 3,\n  "mcpServers": {\n    "docs": {"url": "é"}\n  }\n}',
    ".claude/settings.json": f'\ufeff{{\r\n\t"hooks": {{"SessionStart": [{THEIR_HOOK}]}}\r\n}}\r\n',
    ".codex/config.toml": 'model = "m" # why\n\n[mcp_servers.docs]\nurl = "u"\n\n# Fast\n[profiles.a]\n',
    ".codex/hooks.json": '{"hooks":{"Stop":[]}}',
    ".gemini/settings.json": '{\n  /* a } */\n  "theme": "a//b" // dark\n}\n',
    ".cursor/mcp.json": '{\n  "mcpServers": {\n    "docs": {},\n  },\n}\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"sessionStart": [{"command": "echo hi"}]}}',
    ".qwen/settings.json": '{"$version": 4}',
    ".copilot/mcp-config.json": '{"mcpServers": {"docs": {"url": "https://a.example"}}}',
    ".copilot/hooks/mine.json": "{}",
    ".config/opencode/opencode.jsonc": '{\n  // Mine\n  "model": "m"\n}\n',
    ".config/opencode/plugins/settings.js": "// Mine",
}
EMPTY = {
    ".claude.json": '{"mcpServers": {}}',
    ".claude/settings.json": "{}",
    ".codex/config.toml": "",
    ".gemini/settings.json": '{"hooks": {"BeforeTool": []}}',
    ".cursor/hooks.json": '{"version": 1}',
}
PLUGINS = {
    "hermes": ".hermes/plugins/hermit/plugin.yaml",
    "pi": ".pi/agent/extensions/hermit/package.json",
    "opencode": ".config/opencode/plugins/hermit.js",
}


def write(home, name, text):
    (path := home / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def is_hermits(home, path):
    return path.is_relative_to(home / ".config" / "hermit") or path.relative_to(home).parts[0] in (
        ".local",
        ".cache",
    )


def hooks_in(home, name):
    return json.loads((home / name).read_text())["hooks"]


def contents(home):
    paths = (path for path in home.rglob("*") if path.is_file() and not is_hermits(home, path))
    return {str(path.relative_to(home)): path.read_bytes().decode() for path in paths}


@pytest.mark.parametrize(
    "before", [{}, FILES, EMPTY], ids=["no settings", "the user's settings", "empty ones"]
)
@pytest.mark.parametrize("client", host_names())
def test_connecting_can_be_repeated_and_undone_to_the_byte(cli, logged_in, home, url, demo, client, before):
    for name, text in before.items():
        write(home, name, text)
    (home / ".qwen").mkdir(exist_ok=True)
    paths, host = set(home.rglob("*")), host_named(client)
    assert cli.json(f"connect {client}")["changed"]
    connected = contents(home)
    written = "".join(connected.values())
    assert written.count(f"{url}/mcp") == bool(host.servers()) and demo.key not in written
    assert client in PLUGINS or all(f'"{event}"' in written for event in host.events)
    assert json.loads(cli("status --json").stdout)["connected"] == {host.title: "work"}
    assert "already connected" in cli.ok(f"connect {client}") and contents(home) == connected
    cli.ok(f"connect {client} --undo")
    assert contents(home) == before and choices_for(client) is None
    assert [path for path in set(home.rglob("*")) ^ paths if not is_hermits(home, path)] == []
    assert "Nothing to undo" in cli.ok(f"connect {client} --undo")


def test_the_hosts_on_this_machine_are_found_by_folder_or_program(home, monkeypatch):
    (home / ".cursor").mkdir()
    monkeypatch.setattr(shutil, "which", lambda name: name == "qwen")
    assert [host.name for host in connection.hosts_here()] == ["cursor", "qwen"]


def test_what_was_turned_off_stays_off_and_needs_no_change_in_the_hosts_files(cli, home, url):
    said = cli.ok("connect cursor")
    assert all(flag in said for flag in ("--start-only", "--no-guards", "--no-sync", "--no-learning"))
    assert "each prompt" in said and "0.01 credit" in said
    files = contents(home)
    cli.ok("connect cursor --no-guards --no-sync --no-learning")
    said = cli.ok("connect cursor --sync")
    assert choices_for("cursor") == Choices(url, guards=False, learning=False) and contents(home) == files
    assert "--no-sync" in said and "guard" not in said
    assert "Off in Cursor: guards, learning." in cli.ok("status")


def test_the_commands_it_writes_work_and_ignore_the_repositorys_modules(cli, logged_in, home, demo, repo):
    save(demo, "Use pnpm", "acme/api")
    (repo / "click.py").write_text("raise SystemExit(3)")
    cli.ok("connect claude-code")
    files = {name: json.loads(text) for name, text in contents(home).items()}
    hook = files[".claude/settings.json"]["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    helper = files[".claude.json"]["mcpServers"]["hermit"]["headersHelper"]
    printed = subprocess.check_output(f"{hook} && {helper}", shell=True, input="{}", text=True)
    assert "Use pnpm" in printed and f"Bearer {demo.key}" in printed


def old_hook(client, url, flags=""):
    return {
        "type": "command",
        "command": f"{sys.executable} -P -m hermit_cli hook {client} --url {url}{flags}",
    }


def test_an_earlier_set_up_gains_every_event_and_can_go_back_to_the_start_alone(cli, home, url):
    old = {
        event: [{"matcher": "Bash", "hooks": [old_hook("claude", url)]}]
        for event in ("SessionStart", "PostToolUse")
    }
    path = write(home, ".claude/settings.json", json.dumps({"hooks": old}))
    assert "set up by another release. Run `hermit connect claude`" in cli("status").stdout
    cli.ok("connect claude")
    hooks = hooks_in(home, path)
    assert hooks.keys() == host_named("claude").events.keys() and "matcher" not in path.read_text()
    assert all(entry["hooks"][0]["command"].endswith("hook claude") for [entry] in hooks.values())
    assert "prompt" not in cli.ok("connect claude --start-only") + cli.ok("connect claude")
    assert list(hooks_in(home, path)) == ["SessionStart"]
    assert "each prompt" in cli.ok("connect claude --at-work")


def test_an_earlier_start_only_set_up_stays_so(cli, home, url):
    old = {"SessionStart": [{"hooks": [old_hook("claude", url, " --wait 8")]}]}
    write(home, ".claude/settings.json", json.dumps({"hooks": old}))
    leftovers = [write(home, f".pi/agent/extensions/hermit/{name}", "") for name in ("start-only", "work.js")]
    for client in ("claude", "pi"):
        cli.ok(f"connect {client}")
        assert choices_for(client).start_only
    assert not any(path.exists() for path in leftovers)


def test_cursors_hooks_hold_nothing_that_it_takes_for_a_comment(cli, home, url, monkeypatch):
    path = write(
        home, ".cursor/hooks.json", json.dumps({"hooks": {"postToolUse": [old_hook("cursor", url)]}})
    )
    monkeypatch.setattr(sys, "executable", "//server/share/python")
    cli.ok("connect cursor")
    hooks = hooks_in(home, path)
    assert "//" not in path.read_text() and hooks["preToolUse"][0]["command"].startswith("//server/")
    assert hooks.keys() >= {"postToolUseFailure", "beforeSubmitPrompt", "subagentStart"}
    path.write_text(path.read_text() + '// "A comment" // is fine\n')
    assert "runs no hook" not in cli.ok("connect cursor")
    path.write_text(
        json_text.put(path.read_text(), ["hooks", "stop", 0], {"command": "open https://a.example"})
    )
    assert "runs no hook" in cli.ok("connect cursor")


def test_codexs_header_command_finds_the_login_without_the_variable(cli, home, demo, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "my etc"))
    cli.ok("login", demo.key)
    cli.ok("connect codex")
    entry = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["hermit"]
    assert demo.key in subprocess.check_output(
        entry["http_headers_helper"], shell=True, env={"HOME": home}, text=True
    )


@pytest.mark.parametrize("folder", ["Python311", "Program Files"])
def test_a_windows_path_suits_each_hosts_shell(cli, logged_in, home, monkeypatch, folder):
    monkeypatch.setattr(
        command_line, "sys", SimpleNamespace(platform="win32", executable=rf"C:\{folder}\python.exe")
    )
    starts = {}
    for client, name in [("claude", "settings"), ("codex", "hooks"), ("gemini", "settings")]:
        cli.ok(f"connect {client}")
        starts[client] = hooks_in(home, f".{client}/{name}.json")["SessionStart"][0]["hooks"][0]["command"]
    assert shlex.split(starts["claude"])[0] == f"C:/{folder}/python.exe" and "'" not in starts["claude"]
    assert starts["codex"].startswith('& "') == starts["gemini"].startswith('& "') == (" " in folder)
    # That one runs in cmd.
    assert "&" not in (home / ".codex/config.toml").read_text()


def test_gemini_gets_the_current_form_of_entry_and_a_word_on_folder_trust(cli, home, url, repo):
    path = write(
        home, ".gemini/settings.json", json.dumps({"mcpServers": {"hermit": {"httpUrl": f"{url}/mcp"}}})
    )
    assert cli.json("status")["connected"] == {"Gemini CLI": "tools"}
    assert "folder that you trust" in cli.ok("connect gemini --auth browser")
    assert json.loads(path.read_text())["mcpServers"]["hermit"] == {"type": "http", "url": f"{url}/mcp"}
    trusted = {str(repo.with_name("a")): "TRUST_PARENT"}
    for rules, is_said in [({}, True), (trusted, False), (trusted | {str(repo): "DO_NOT_TRUST"}, True)]:
        write(home, ".gemini/trustedFolders.json", json.dumps(rules))
        assert ("folder that you trust" in cli.ok("status")) == is_said


@pytest.mark.parametrize("flag", ["", "--undo"])
def test_what_the_host_writes_meanwhile_is_kept(cli, home, monkeypatch, flag):
    path = write(home, ".claude.json", json.dumps({"history": ["x" * 100] * 2000, "starts": 0}))
    if flag:
        cli.ok("connect claude")
    writes, replacing = [2, 1], config_file.replacing

    def after_the_host(target):
        if target == path and writes:
            path.write_text(json.dumps(json.loads(path.read_text()) | {"starts": writes.pop()}))
        return replacing(target)

    monkeypatch.setattr(config_file, "replacing", after_the_host)
    cli.ok(f"connect claude {flag}")
    assert json.loads(path.read_text())["starts"] == 2 and ("hermit" in path.read_text()) == (not flag)


def test_it_waits_for_a_host_that_has_read_its_file_and_not_yet_written_it(cli, home, monkeypatch):
    path = write(home, ".claude.json", '{"starts": 1}')
    (lock := home / ".claude.json.lock").mkdir()

    def finish_writing(_):
        path.write_text('{"starts": 2}')
        lock.rmdir()

    monkeypatch.setattr(config_file, "time", SimpleNamespace(sleep=finish_writing, monotonic=lambda: 0))
    cli.ok("connect claude")
    assert json.loads(path.read_text())["starts"] == 2 and "hermit" in path.read_text() and not lock.exists()


@pytest.mark.parametrize("client", PLUGINS)
def test_a_plugin_is_upgraded_and_removed_without_what_lies_beside_it(cli, logged_in, home, client):
    cli.ok(f"connect {client}")
    installed, entry = contents(home), home / PLUGINS[client]
    entry.write_text("old")
    entry.with_name("hermit-command.json").write_text('["/gone/python"]')
    said = cli("status").stdout
    assert f"another release. Run `hermit connect {client}`" in said and "/gone/python, which is gone" in said
    assert cli.json(f"connect {client}")["changed"] == [str(entry.parent)] and contents(home) == installed
    entry.with_name("notes.txt").write_text("mine")
    cli.ok(f"connect {client} --undo")
    assert list(contents(home).values()) == ["mine"]


def test_hermes_is_connected_in_its_active_profile(cli, home, monkeypatch):
    write(home, ".hermes/active_profile", "work\n")
    write(home, ".hermes/profiles/work/config.yaml", "model: m\n")
    before = contents(home)
    cli.ok("connect hermes")
    assert all(
        name.startswith(".hermes/profiles/work/") for name, _ in contents(home).items() - before.items()
    )
    assert cli.json("status")["connected"] == {"Hermes Agent": "work"}
    cli.ok("connect hermes --undo")
    assert contents(home) == before
    monkeypatch.setenv("HERMES_HOME", str(other := home / ".hermes/profiles/play"))
    assert str(other / "plugins") in cli.ok("connect hermes")


@pytest.mark.parametrize(
    "before",
    [
        "a: 1",
        "# Mine\r\na: 1\r\n",
        "memory:\nb: 1\n",
        "memory: # Mine\n\n    # Why\n    deep:\n        provider: x\nmodel:\n    provider: y\n",
        "memory:\r\n  a: 1\r\n\r\n  provider: '' # None\r\n",
        "memory:\n  provider: null\n",
    ],
)
def test_hermess_settings_in_any_layout_take_the_provider_and_give_it_back(cli, home, before):
    path = write(home, ".hermes/config.yaml", before)
    assert "memory setup" not in cli.ok("connect hermes")
    settings = yaml.safe_load(before)
    memory = (settings.get("memory") or {}) | {"provider": "hermit"}
    assert yaml.safe_load(path.read_text()) == settings | {"memory": memory}
    cli.ok("connect hermes --undo")
    assert path.read_bytes() == before.encode()


@pytest.mark.parametrize(
    ("change", "left"),
    [
        (lambda text: yaml.safe_dump(yaml.safe_load(text)), {"provider": ""}),
        (lambda text: f"{text}  a: 1\n", {"a": 1}),
    ],
)
def test_hermes_is_switched_off_after_its_settings_were_rewritten(cli, home, change, left):
    cli.ok("connect hermes")
    path = home / ".hermes/config.yaml"
    path.write_text(change(path.read_text()))
    cli.ok("connect hermes --undo")
    assert yaml.safe_load(path.read_text()) == {"memory": left}


@pytest.mark.parametrize("before", ["memory: {a: 1}\n", '{"memory": {}}'])
def test_hermess_settings_in_flow_style_are_left_to_its_own_command(cli, home, before):
    path = write(home, ".hermes/config.yaml", before)
    assert "hermes memory setup hermit" in cli.ok("connect hermes") and path.read_text() == before


def test_another_memory_provider_of_hermes_is_not_displaced(cli, home):
    config = "model:\n  provider: local\nmemory:\n  # Mine\n  enabled: true\n\n  provider: 'honcho'\n"
    path = write(home, ".hermes/config.yaml", config)
    said = cli.ok("connect hermes")
    assert "in place of honcho" in said and "HERMIT_MIRROR" in said and path.read_text() == config


def test_a_hand_written_entry_keeps_its_options_and_comes_back(cli, home, url):
    before = '[mcp_servers.hermit] # mine\nurl = "https://old.example/mcp"\ntool_timeout_sec = 9 # slow\n'
    path = write(home, ".codex/config.toml", before)
    cli.ok("connect codex --auth browser")
    cli.ok("connect codex")
    entry = {"url": f"{url}/mcp", "bearer_token_env_var": "HERMIT_KEY", "tool_timeout_sec": 9}
    assert tomllib.loads(path.read_text())["mcp_servers"]["hermit"] == entry
    cli.ok("connect codex --undo")
    cli.ok("connect codex --undo")
    assert path.read_text() == before


def test_undo_keeps_what_was_added_since(cli, home):
    cli.ok("connect codex")
    config, hooks = home / ".codex/config.toml", home / ".codex/hooks.json"
    config.write_text(
        config.read_text() + "[mcp_servers.hermit.tools.a]\nb = 1\n\n# Fast\n[profiles.a]\nb = 1\n"
    )
    hooks.write_text(
        json_text.put(hooks.read_text(), ["hooks", "SessionStart", 0, "hooks", 1], {"command": "x"})
    )
    cli.ok("connect codex --undo")
    assert config.read_text().strip() == "# Fast\n[profiles.a]\nb = 1"
    assert json.loads(hooks.read_text()) == {"hooks": {"SessionStart": [{"hooks": [{"command": "x"}]}]}}


@pytest.mark.parametrize("broken", ['{"hooks": ', "[]", '{"hooks": []}', '{"hooks": {"SessionStart": null}}'])
def test_a_broken_file_is_named_and_nothing_is_changed(cli, home, broken):
    write(home, ".claude/settings.json", broken)
    assert "settings.json" in cli.refused("connect claude")
    assert contents(home) == {".claude/settings.json": broken}


def test_a_linked_file_stays_a_link_and_keeps_its_mode(cli, home, monkeypatch):
    kept = write(home, "dotfiles/codex.toml", "# Mine\n")
    kept.chmod(0o640)
    (home / "config.toml").symlink_to(kept)
    monkeypatch.setenv("CODEX_HOME", str(home))
    cli.ok("connect codex --no-hook")
    assert "hermit" in kept.read_text() and kept.stat().st_mode & 0o777 == 0o640
    assert not (home / "hooks.json").exists()


@pytest.mark.parametrize(
    "before",
    [
        'mcp_servers = { a = { url = "u" } }\n',
        'mcp_servers.a.url = "u"\n',
        "a = 1",
        "a = 1\r\n",
        "[mcp_servers]\n",
    ],
)
def test_toml_in_any_form_takes_the_entry_and_gives_it_back(before):
    place, entry = ("mcp_servers", "hermit"), {"url": "h"}
    text = toml_text.put(before, place, entry)
    assert tomllib.loads(text)["mcp_servers"]["hermit"] == entry
    assert tomllib.loads(toml_text.remove(text, place)) == tomllib.loads(before)


GAPS = st.sampled_from(["", " ", "\n", "\r\n", " // a, }\n", "/* ], */", "\n// b\n  "])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(GAPS, min_size=8, max_size=8), st.sampled_from("abc"), st.booleans())
def test_comments_anywhere_in_json_survive_an_edit(gaps, key, trailing_comma):
    parts = ["{", '"a": "//"', ",", '"b": [1]', ",", '"c": {}', "," * trailing_comma, "}"]
    text = "".join(part + gap for part, gap in zip(parts, gaps, strict=True))
    edited = json_text.remove(json_text.put(text, ["new", 0], 2), [key])
    expected = {"a": "//", "b": [1], "c": {}, "new": [2]}
    del expected[key]
    assert json_text.parse(edited) == expected
    assert all(edited.count(comment) == text.count(comment) for comment in ("// a, }", "/* ], */", "// b"))


@pytest.mark.settings(metering=False)
@pytest.mark.parametrize("client", ["claude", "hermes"])
def test_without_metering_connecting_names_no_price(cli, client):
    said = cli.ok(f"connect {client}")
    assert "each prompt" in said and "credit" not in said and "costs" not in said
