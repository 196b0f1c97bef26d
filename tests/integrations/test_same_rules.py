"""The plugins cannot import Hermit's code, so each has its own copy of some rules. The copies must agree."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from hermit.globs import applies
from hermit.login import Login, current_login
from hermit_cli.commands.login import save_login
from hermit_cli.machine.repository import other_names, project_name
from hermit_cli.session.missing import missing_paths
from integrations.hermes import globs, privacy, project
from integrations.hermes.checkout import Checkout
from integrations.hermes.privacy import without_secrets
from integrations.hermes.project import project_of
from integrations.hermes.settings import read_settings
from tests.support import secrets, work
from tests.support.agents import git, repository

PI = Path(__file__).resolve().parents[2] / "integrations" / "pi"
REMOTES = [
    "git@example.com:acme/api.git",
    "https://demo:hunter2@example.com:8443/Acme/API.git/",
    "https://example.com/acme/api?token=hunter2",
    "ssh://git@example.com/group/sub/api.git",
    "work:acme/api",
    "git@example.com:v3/org/team/My%20Repo",
    "https://example.com/scm/team/api.git",
    "https://example.com/org/team/_git/My%20Repo",
    "git@example.com:~demo/api",
    "git@example.com:api.git",
    "https://example.com/---/api",
    "../elsewhere/api.git",
    "https://acme.visualstudio.com/Retail/_git/till",
    "git@ssh.dev.azure.com:v3/acme/Retail/till",
]


def in_hermes(rule, cases):
    def login(environment):
        settings = read_settings(environment.get)
        return [settings.url, settings.key]

    rules = {"project": lambda folder, name: project_of(Path(folder), name), "login": login}
    rules |= {"names": lambda folder, name: project.other_names(Path(folder), name), "globs": globs.applies}
    rules |= {"missing": lambda folder, mentions: Checkout(Path(folder)).missing(mentions)}
    rules |= {"prompt": privacy.query_from, "failure": privacy.query_from_failure}
    return [rules.get(rule, without_secrets)(*case) for case in cases]


def in_pi(rule, cases):
    if not shutil.which("node"):
        pytest.skip("The Pi extension needs Node, which is not on PATH.")
    script = """
        import { Checkout } from "./checkout.js";
        import { applies } from "./globs.js";
        import { queryFrom, queryFromFailure, withoutSecrets } from "./privacy.js";
        import { otherNames, projectOf } from "./project.js";
        import { readSettings } from "./settings.js";
        const login = (given) => ["url", "key"].map((key) => readSettings({ ...process.env, ...given })[key]);
        const texts = { secrets: withoutSecrets, prompt: queryFrom, failure: queryFromFailure };
        const missing = (folder, mentions) => new Checkout(folder).missing(mentions);
        const rules = { project: projectOf, names: otherNames, login, missing, globs: applies, ...texts };
        const answers = JSON.parse(process.argv[2]).map((args) => rules[process.argv[1]](...args));
        console.log(JSON.stringify(await Promise.all(answers)));
    """
    command = ["node", "--input-type=module", "-e", script, rule, json.dumps(cases)]
    return json.loads(subprocess.check_output(command, cwd=PI))


@pytest.fixture(params=[in_hermes, in_pi])
def plugin(request, monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("HERMIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    return request.param


def test_a_folder_is_the_same_project_as_on_the_command_line(plugin, tmp_path):
    folders = [repository(tmp_path / f"clone-{n}", origin=url) for n, url in enumerate(REMOTES)]
    folders.append(repository(tmp_path / "fork", upstream=REMOTES[0], zed=REMOTES[3]))
    folders.append(local := repository(tmp_path / "local"))
    git(local, "worktree", "add", tmp_path / "local-fix-12")
    folders.append(tmp_path / "local-fix-12")
    for name in ("local/src", "clone-0/src", "Café (old)", "Cafe\u0301", "दुकान", "店", ".dotfiles"):
        (tmp_path / name).mkdir()
        folders.append(tmp_path / name)
    expected = [project_name(None, folder) for folder in folders]
    assert {"Café", "दुकान"} <= set(expected)
    assert plugin("project", [[str(folder), ""] for folder in folders]) == expected
    named = list(zip(folders, expected, strict=True))
    others = plugin("names", [[str(folder), name] for folder, name in named])
    assert others == [other_names(folder, name) for folder, name in named]
    overrides = ["@me/acme/api", "shop", REMOTES[1]]
    assert plugin("project", [[str(local), name] for name in overrides]) == list(map(project_name, overrides))


def test_globs_cover_the_same_files_as_on_the_server(plugin):
    rng = random.Random(0)
    pieces = ["src", "**", "*", "*.{py,ts}", "[id]", "[a-c]?.py", "[!a]*", "a*b*", "src/", ".env"]
    names = ["src", "[id]", "i", "ab.py", "b1.py", "x.ts", ".env"]

    def path(parts):
        return "/".join(rng.choices(parts, k=rng.randint(1, 3)))

    cases = [[[path(pieces)], path(names)] for _ in range(600)]
    assert plugin("globs", cases) == [applies(*case) for case in cases]


def test_the_same_paths_are_called_missing_as_by_the_hooks(plugin, tmp_path):
    work.lay_out(repo := repository(tmp_path / "shop"))
    (repo / ".gitignore").write_text("billing/out/\n")
    (elsewhere := tmp_path / "no repository").mkdir()
    gone = ["billing/tax.py", "src/old_file.ts"]
    examples = ["src/foo.py", "tests/test_file.py", "billing/path/to/a.py", "billing/../../a.py"]
    mentions = [*gone, *examples, work.FILE, "billing/out/a.js", "lodash/fp.js", "origin/main"]
    assert missing_paths(repo, mentions) == set(gone)
    assert plugin("missing", [[str(repo), mentions], [str(elsewhere), mentions]]) == [gone, []]


def test_a_prompt_or_an_error_travels_short_and_without_what_was_pasted(plugin):
    token = secrets.make("github", random.Random(0))
    pasted = ["```\nPRIVATE\n```", "2026-01-02 PRIVATE\n" * 4, "A PRIVATE line\n" * 20, "PRIVATE" * 20, token]
    assert set(plugin("prompt", [[f"Why?\n{each}\nFix it"] for each in pasted])) == {"Why? Fix it"}
    output = "PRIVATE row\n" * 50 + "\x1b[31mfatal: no lock\x1b[0m\nPRIVATE row"
    assert plugin("failure", [["make\nPRIVATE", output], ["grep a", ""]]) == ["make\nfatal: no lock", ""]


def test_the_saved_login_is_used_and_its_key_goes_to_no_other_server(plugin):
    save_login(Login("https://hermit.example", "saved"))
    cases = [
        {},
        {"HERMIT_URL": "Hermit.example/mcp/"},
        {"HERMIT_KEY": "given"},
        {"HERMIT_URL": "localhost:5000"},
    ]
    assert plugin("login", [[case] for case in cases]) == [
        [current_login().url, "saved"],
        ["https://hermit.example", "saved"],
        ["https://hermit.example", "given"],
        ["http://localhost:5000", ""],
    ]


def test_plain_credentials_are_caught_and_talk_about_them_is_not(plugin):
    rng = random.Random(0)
    kinds = ("github", "anthropic", "hermit", "jwt", "private_key")
    found = [secrets.make(kind, rng) for kind in kinds]
    password = secrets.chars(rng, "abcdef", 10) + "42"
    caught = [*found, f"DB_PASSWORD={password}", f"postgres://app:{password}@db/shop"]
    for text, cleaned in zip(caught, plugin("secrets", [[text] for text in caught]), strict=True):
        assert "[redacted]" in cleaned and password not in cleaned and text[-12:] not in cleaned
    harmless = [
        "The token is refreshed hourly",
        "Set API_KEY=$STRIPE_KEY_2024",
        "The secret is STRIPE_SECRET_V2 in the vault",
        "postgres://app:${PASSWORD}@db/shop",
        "Use sk-learn-compatible-estimators and task-runner-version-2024-final",
    ]
    assert plugin("secrets", [[text] for text in harmless]) == harmless
