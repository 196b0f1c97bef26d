"""Secrets are replaced, and nothing around them is."""

import base64
import json
from pathlib import Path
from random import Random

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from solders.keypair import Keypair

from hermit.redaction import REDACTED, redact
from tests.support.secrets import B62, HEX, KINDS, chars, make, samples


@pytest.fixture
def rng():
    return Random(7)


def assert_only_secret_goes(setting, secret):
    assert redact(setting.replace("§", secret)) == (setting.replace("§", REDACTED), True)


@pytest.mark.parametrize("kind", KINDS)
def test_generated_secrets_are_replaced_exactly(kind):
    missed = [sample.text for sample in samples(kind, 200) if redact(sample.text).text != sample.expected]
    assert len(missed) <= 2, missed


@pytest.mark.parametrize(
    "setting",
    [
        "notes-DB_PASSWORD=§.md",
        "# export DB_PASSWORD=§",
        "**DB_PASSWORD=§**",
        "`DB_PASSWORD` is `§`",
        "DB_PASSWORD_PROD=§",
        "ENV DB_PASSWORD §",
        "${DB_PASSWORD:-§}",
        'dbPassword: "§"',
        'storePassword "§"',
        "keySecret=§",
        "apikey=§",
        "requirepass §",
        'password: str = "§"',
        ':password => "§"',
        '{\\"password\\": \\"§\\"}',
        '<add key="Password" value="§"/>',
        "password: |\n  §\nport: 5432",
        "jdbc:mysql://db/shop?password=§&ssl=true",
        "app:§@tcp(db:3306)/shop",
        "machine example.com login ci password §",
        "echo § | docker login --password-stdin",
        'get(url, auth=("admin", "§"))',
        "gh secret set DB_PASSWORD --body §",
        "Log in with admin/§",
        "The admin password (staging) is §",
        "The password, §, is shared",
        "§ is the password for the vault",
        "Das Passwort ist §",
        "密码是§，不要外传",
        "İİİ password=§",
    ],
)
def test_a_password_is_found_however_it_is_introduced(setting, rng):
    assert_only_secret_goes(setting, "madeUp" + chars(rng, "123456789", 3))


@pytest.mark.parametrize(
    "setting", ["the password is §.", "DB_PASSWORD=§", "password: §", '"password": "§"', "ftp://me:§@host"]
)
def test_a_plain_word_counts_where_only_a_password_would_stand(setting):
    assert_only_secret_goes(setting, "marzipan")


@pytest.mark.parametrize("setting", ["The passphrase is §.", 'PASSWORD="§"'])
def test_a_passphrase_goes_whole(setting):
    assert_only_secret_goes(setting, "otter lantern marzipan violin")


PHRASINGS = Path(__file__).with_name("phrasings.txt").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize(
    "password", ["m4deUp!Otter", "Made#Up2031", "zK4mdUp7Qw", "M@deup0tter", "M4deup_Otter17"]
)
def test_a_password_is_found_by_its_looks_in_any_sentence(password):
    missed = [
        each for each in PHRASINGS if redact(each.replace("§", password)).text != each.replace("§", REDACTED)
    ]
    assert missed == []


@pytest.mark.parametrize(
    "setting",
    [
        "We swapped the password, it is § now",
        "Пароль от базы теперь §",
        "Login: ops / §",
        "db:5432:shop:app:§",
    ],
)
def test_a_word_with_a_number_needs_a_clear_setting(setting):
    assert_only_secret_goes(setting, "madeup42")
    assert not redact("The admin runs madeup42").changed


@pytest.mark.parametrize("password", ["m@de/up#7", "m@de?up,7", "ma:de@up7"])
def test_an_unescaped_password_in_a_url_goes_whole(password):
    assert_only_secret_goes("redis://app:§@cache.internal:6379/0?by=a@b", password)


def test_words_and_numbers_joined_by_dashes_go():
    assert_only_secret_goes("Log in with '§' for now", "Ma55ive-otter-7")


def test_a_run_of_labels_hides_no_password():
    assert "madeUp123" not in redact("pw=" * 500 + " pw=madeUp123").text


def test_most_passwords_written_by_others_go(shared_data):
    lines = json.loads((shared_data / "passwords.json").read_text(encoding="utf-8"))["secret"]
    assert sum(line["secret"] not in redact(line["text"]).text for line in lines) >= 0.92 * len(lines)


def test_a_commit_beside_a_secret_survives(rng):
    assert_only_secret_goes(f"export DB_PASSWORD=§ since {chars(rng, HEX, 40)}", make("password", rng))


def test_a_long_value_goes_whole(rng):
    assert_only_secret_goes("SESSION_TOKEN=§ next", chars(rng, B62, 9000))


def test_an_aws_secret_beside_its_id_needs_no_label(rng):
    assert redact(f"{make('aws', rng)},{chars(rng, B62 + '+/', 40)}").text == f"{REDACTED},{REDACTED}"


def test_a_webhook_keeps_its_host(rng):
    assert_only_secret_goes("https://hooks.slack.com/services/§", f"T0000001/B0000001/{chars(rng, B62, 24)}")


def test_hidden_characters_cannot_split_a_secret(rng):
    for hidden in "\u200b\u200d\ufe0f\xad\x00\U000e0041":
        assert redact(hidden.join(make("github", rng))).text == REDACTED


def test_a_private_key_cut_short_still_goes(rng):
    lines = [base64.b64encode(rng.randbytes(48)).decode() for _ in range(3)]
    opening = "-----BEGIN RSA {} KEY-----".format("PRIVATE")
    assert_only_secret_goes("> §\n\nAsk before you rotate it.", "\n> ".join([opening, *lines]))
    assert not redact(f"The file starts with {opening} and must stay out of git.").changed


def test_an_encoded_private_key_goes(rng):
    assert_only_secret_goes("tls: §", base64.b64encode(make("private_key", rng).encode()).decode())


def test_a_signature_survives_unless_it_is_called_a_key(rng):
    signature = str(Keypair.from_seed(rng.randbytes(32)).sign_message(b"burn"))
    for setting in ("§", "Burned the token in tx: §", "The key signed it: §"):
        assert not redact(setting.replace("§", signature)).changed
    assert_only_secret_goes("Phantom private key §", signature)


def test_a_keypair_goes_even_when_it_is_called_a_signature(rng):
    assert_only_secret_goes("signature: §", make("solana_base58", rng))


def test_a_keypair_file_goes_but_a_table_of_numbers_stays(rng):
    assert_only_secret_goes("§", json.dumps(json.loads(make("solana_array", rng)), indent=2))
    assert not redact(str(list(range(0, 256, 4)))).changed


def test_a_seed_phrase_goes_in_any_layout(rng):
    words = make("seed_phrase", rng).split()
    numbered = "".join(f"\n{number}. {word}" for number, word in enumerate(words[1:], 2))
    assert_only_secret_goes("1. §", words[0] + numbered)
    assert_only_secret_goes("§", ", ".join(words).upper())
    assert_only_secret_goes("with a slip: §", " ".join(reversed(words)))


def test_a_file_full_of_secrets_loses_each_one():
    found = [sample for kind in KINDS for sample in samples(kind, 16)]
    cleaned = redact("\n\nAnd then:\n\n".join(sample.text for sample in found)).text
    assert [sample.text for sample in found if sample.secret in cleaned] == []


@pytest.mark.parametrize("form", [PrivateFormat.PKCS8, PrivateFormat.OpenSSH])
def test_a_real_key_goes_with_or_without_its_begin_line(form, rng):
    key = Ed25519PrivateKey.from_private_bytes(rng.randbytes(32))
    lines = key.private_bytes(Encoding.PEM, form, NoEncryption()).decode().splitlines()
    assert_only_secret_goes("Deploy with:\n§\n\nDone.", "\n".join(lines))
    assert_only_secret_goes("Deploy with:\n§\n\nDone.", "\n".join(lines[1:-1]))


def test_a_putty_key_keeps_its_headings(rng):
    lines = "\n".join(base64.b64encode(rng.randbytes(48)).decode() for _ in range(2))
    assert_only_secret_goes("Private-Lines: 2\n§\nPrivate-MAC: 00", lines)


@pytest.mark.parametrize(
    "setting",
    [
        "mysql -u root \\\n  -p§ app",
        "docker login -u me \\\r\n  -p § registry.example",
        "psql --password \\\n  §",
        "redis-cli -h db \\\n  -a §",
        "export DB_PASSWORD=\\\n§",
    ],
)
def test_a_command_continued_on_the_next_line_is_read_as_one(rng, setting):
    assert_only_secret_goes(setting, chars(rng, B62, 14))


@pytest.mark.parametrize(
    ("setting", "password"),
    [
        ("p/w §", "M4deup!x"),
        ("pasword is §", "Madeup2up"),
        ("pass is §", "madeup42"),
        ("qa@example.com | §", "Madeup2031!"),
        ("We rotated it, and the new one is §", "Madeup!31"),
        ("пароль для сервера — §", "выдумка2031"),
        ("The passphrase is §", "violet otter lantern"),
        ("imap.login('ops', '§')", "made_up_1"),
        ("jdbc:oracle:thin:ops/§@db:1521/x", "madeup"),
        ("smbclient //nas/share -U ops%§", "madeup"),
        ("7z x data.7z -p§", "madeup"),
        ("rabbitmqctl change_password ops §", "madeup"),
    ],
)
def test_a_password_is_found_by_its_place(setting, password):
    assert redact(setting.replace("§", password)).text == setting.replace("§", REDACTED)
