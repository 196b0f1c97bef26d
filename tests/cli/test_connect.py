import json
import shlex
import subprocess
import tomllib
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermit_cli.connecting import clients, json_text, toml_text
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
}
CLIENTS = ["claude", "codex", "gemini", "cursor"]


def write(home, name, text):
    (path := home / name).parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


def contents(home):
    paths = (path for path in home.rglob("*") if path.is_file() and ".config" not in path.parts)
    return {str(path.relative_to(home)): path.read_bytes().decode() for path in paths}


@pytest.mark.parametrize("before", [{}, FILES], ids=["no settings", "the user's settings"])
@pytest.mark.parametrize("client", CLIENTS)
def test_connecting_can_be_repeated_and_undone_to_the_byte(cli, logged_in, home, url, demo, client, before):
    for name, text in before.items():
        write(home, name, text)
    assert cli.json(f"connect {client}")["changed"]
    connected = contents(home)
    written = "".join(connected.values())
    assert (
        written.count(f"{url}/mcp") == 1 and written.count(f"hook {client}") >= 3 and demo.key not in written
    )
    assert "already connected" in cli.ok(f"connect {client}") and contents(home) == connected
    cli.ok(f"connect {client} --undo")
    assert contents(home) == before
    assert "Nothing to undo" in cli.ok(f"connect {client} --undo")


def test_the_commands_it_writes_work_and_ignore_the_repositorys_modules(cli, logged_in, home, demo, repo):
    save(demo, "Use pnpm", "acme/api")
    (repo / "click.py").write_text("raise SystemExit(3)")
    cli.ok("connect claude-code")
    files = {name: json.loads(text) for name, text in contents(home).items()}
    hook = files[".claude/settings.json"]["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    helper = files[".claude.json"]["mcpServers"]["hermit"]["headersHelper"]
    printed = subprocess.check_output(f"{hook} && {helper}", shell=True, input="{}", text=True)
    assert "Use pnpm" in printed and f"Bearer {demo.key}" in printed


def test_a_set_up_from_release_1_gains_the_hooks_and_can_go_back_to_the_start_alone(cli, home, url):
    old = {
        "type": "command",
        "command": f"/old/python -P -m hermit_cli hook claude --url {url}",
        "timeout": 5,
    }
    path = write(home, ".claude/settings.json", json.dumps({"hooks": {"SessionStart": [{"hooks": [old]}]}}))
    said = cli.ok("connect claude")
    assert "each prompt" in said and "0.01 credit" in said and "--start-only" in said
    hooks = json.loads(path.read_text())["hooks"]
    assert [len(entries) for entries in hooks.values()] == [1] * 5 and "/old/" not in path.read_text()
    assert "prompt" not in cli.ok("connect claude --start-only")
    assert list(json.loads(path.read_text())["hooks"]) == ["SessionStart"]


@pytest.mark.parametrize("folder", ["Python311", "Program Files"])
def test_a_windows_path_survives_git_bash(monkeypatch, folder):
    monkeypatch.setattr(
        clients, "sys", SimpleNamespace(platform="win32", executable=rf"C:\{folder}\python.exe")
    )
    [hook] = clients.client_named("claude").hook_entry("claude", "https://hermit.example")["hooks"]
    assert shlex.split(hook["command"])[0] == f"C:/{folder}/python.exe" and "'" not in hook["command"]


@pytest.mark.parametrize(
    ("client", "entry"),
    [("hermes", ".hermes/plugins/hermit/plugin.yaml"), ("pi", ".pi/agent/extensions/hermit/package.json")],
)
def test_a_plugin_is_installed_upgraded_and_removed(cli, logged_in, home, monkeypatch, client, entry):
    monkeypatch.setattr("shutil.which", lambda _: None)
    folder = (home / entry).parent
    assert "each prompt" in cli.ok(f"connect {client}") and "already" in cli.ok(f"connect {client}")
    installed = contents(home)
    (home / entry).write_text("old")
    assert f"Run `hermit connect {client}`" in cli("status").stdout
    cli.ok(f"connect {client} --start-only")
    assert (folder / "start-only").exists() and cli.json(f"connect {client}")["changed"] == [str(folder)]
    assert contents(home) == installed
    (folder / "notes.txt").write_text("mine")
    cli.ok(f"connect {client} --undo")
    assert list(contents(home).values()) == ["mine"] and "Nothing to undo" in cli.ok(
        f"connect {client} --undo"
    )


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
def test_without_metering_connecting_names_no_price(cli, monkeypatch, client):
    monkeypatch.setenv("PATH", "")
    said = cli.ok(f"connect {client}")
    assert "each prompt" in said and "credit" not in said and "costs" not in said
