"""Made-up secrets by kind, generated from a seed so that none is ever committed.

secret = make("github", random.Random(1))      # the secret alone
for sample in samples("password", 50): ...     # secrets inside text, as people write them
"""

import base64
import json
import string
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from mnemonic import Mnemonic
from solders.keypair import Keypair

B62 = string.ascii_letters + string.digits
B64URL = B62 + "-_"
HEX = "0123456789abcdef"
_WORDS = Mnemonic("english")

Maker = Callable[[Random], str]


class Sample(NamedTuple):
    kind: str
    secret: str
    text: str
    expected: str


def chars(rng: Random, alphabet: str, length: int) -> str:
    return "".join(rng.choices(alphabet, k=length))


def _prefixed(prefixes: str, alphabet: str, length: int) -> Maker:
    return lambda rng: rng.choice(prefixes.split()) + chars(rng, alphabet, length)


def _either(*makers: Maker) -> Maker:
    return lambda rng: rng.choice(makers)(rng)


def _base64(raw: bytes) -> str:
    return base64.b64encode(raw).decode()


def _jwt(rng: Random) -> str:
    header, claims = {"alg": "HS256", "typ": "JWT"}, {"sub": chars(rng, HEX, 12), "iat": rng.getrandbits(30)}
    parts = (json.dumps(header).encode(), json.dumps(claims).encode(), rng.randbytes(32))
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def _pem(rng: Random) -> str:
    kind = rng.choice(["", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED "]) + "PRIVATE KEY"
    body = _base64(rng.randbytes(rng.randint(48, 900)))
    lines = [body[at : at + 64] for at in range(0, len(body), 64)]
    line_end = rng.choice(["\n", "\r\n", "\\n", " "])
    return line_end.join([f"-----BEGIN {kind}-----", *lines, f"-----END {kind}-----"])


def _keypair(rng: Random) -> Keypair:
    return Keypair.from_seed(rng.randbytes(32))


def _chosen_password(rng: Random) -> str:
    first, second = rng.sample(_WORDS.wordlist, 2)
    stem = rng.choice([first, first.title(), first + second.title(), f"{first.title()}-{second}"])
    return f"{stem}{rng.randint(10, 9999)}{rng.choice(['', '', '!', '#', '$'])}"


def _managed_password(rng: Random) -> str:
    required = [
        rng.choice(group) for group in (string.ascii_lowercase, string.ascii_uppercase, string.digits)
    ]
    letters = required + rng.choices(B62 + "!@#$%^&*-_+", k=rng.randint(7, 21))
    rng.shuffle(letters)
    return "".join(letters)


def _slack(rng: Random) -> str:
    numbers = "-".join(chars(rng, string.digits, 12) for _ in range(2))
    return f"xox{rng.choice('bpa')}-{numbers}-{chars(rng, B62, 24)}"


_password = _either(_chosen_password, _managed_password)
_opaque = _either(
    lambda rng: chars(rng, HEX, rng.choice([32, 40, 64])),
    lambda rng: chars(rng, B62, rng.randint(20, 48)),
    lambda rng: chars(rng, B64URL, 43),
    lambda rng: _base64(rng.randbytes(rng.choice([24, 30, 32]))),
)

_ANYWHERE = (
    "§",
    "Use § for the nightly job.",
    "The old one was §, replace it",
    "- **Staging**: `§`",
    '{"value": "§"}',
    "| deploy | § | monthly |",
    "## Notes (§)",
    "本番は§です",
)
_PASSWORD_SETTINGS = (
    "export DB_PASSWORD=§",
    "DB_PASSWORD=§.md",
    'SMTP_PASS="§"',
    "PGPASSWORD=§ psql -h db.internal",
    "  password: §",
    "password = '§'",
    '{"user": "app", "password": "§", "port": 5432}',
    "spring.datasource.password=§",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "- **Password:** `§`",
    "- **Admin password**: §",
    "| Password | § |",
    "| Service | Password |\n|---|---|\n| grafana | § |",
    "## Root password\n\n§\n",
    "- name: DB_PASSWORD\n  value: §",
    "define('DB_PASSWORD', '§');",
)
_SECRET_SETTINGS = (
    "API_KEY=§",
    "AWS_SECRET_ACCESS_KEY=§",
    "aws_secret_access_key = §",
    "export SESSION_SECRET='§'",
    "SECRET_KEY_BASE=§ rails s",
    '"clientSecret": "§",',
    "auth_token: §",
    'api-key = "§"',
    'os.environ["SERVICE_TOKEN"] = "§"',
    "//registry.example.com/:_authToken=§",
    "<apiKey>§</apiKey>",
    "**API key**: `§`",
    "The API key for the billing sandbox is §.",
    "Our deploy token is § and lasts a year",
    "https://example.com/feed?access_token=§&page=2",
)
_SENTENCES = (
    "the password is §",
    "The staging database password is §.",
    "The password for the admin panel is §, ask before changing it",
    'Wifi passphrase is "§"',
    "Sign in as admin with password § on the VPN",
    "We changed the password to § on Monday",
    "Password for prod db: §",
    "Use § as the password.",
    "The root password has been reset to §",
    "Test credentials: admin / §",
)
_FLAGS = (
    "psql --password § --host db",
    "deploy --db-password=§",
    "mysql -u root -p§ shop",
    "sshpass -p '§' ssh deploy@build",
    "curl -u admin:§ https://example.com",
    "docker login -u ci -p § registry.example.com",
    "redis-cli -h cache -a § ping",
    "CREATE USER app IDENTIFIED BY '§';",
    "ALTER ROLE app WITH PASSWORD '§';",
)
_HEADERS = (
    "Authorization: Bearer §",
    'curl -H "Authorization: Bearer §" https://example.com',
    "Authorization: Token §",
    "Authorization: Basic §",
    "X-Api-Key: §",
    '{"headers": {"Authorization": "Bearer §"}}',
    "Cookie: theme=dark; session=§",
)
_URLS = (
    "postgres://app:§@db.internal:5432/shop",
    "REDIS_URL=redis://:§@cache:6379/0",
    "Connect with `mongodb+srv://app:§@cluster0.example.net/?retryWrites=true`",
    "git clone https://ci:§@example.com/team/repo.git",
)

KINDS: dict[str, tuple[Maker, tuple[str, ...]]] = {
    "aws": (_prefixed("AKIA ASIA", string.ascii_uppercase + "234567", 16), _ANYWHERE),
    "github": (
        _either(
            _prefixed("ghp_ gho_ ghs_ ghu_ ghr_", B62, 36),
            lambda rng: f"github_pat_{chars(rng, B62, 22)}_{chars(rng, B62, 59)}",
        ),
        _ANYWHERE,
    ),
    "gitlab": (_prefixed("glpat- glrt- gldt-", B64URL, 20), _ANYWHERE),
    "openai": (_either(_prefixed("sk-", B62, 48), _prefixed("sk-proj- sk-svcacct-", B64URL, 156)), _ANYWHERE),
    "anthropic": (_prefixed("sk-ant-api03- sk-ant-oat01-", B64URL, 95), _ANYWHERE),
    "google": (_either(_prefixed("AIza", B64URL, 35), _prefixed("GOCSPX- ya29.", B64URL, 28)), _ANYWHERE),
    "stripe": (_prefixed("sk_live_ sk_test_ rk_live_ whsec_", B62, 32), _ANYWHERE),
    "slack": (_slack, _ANYWHERE),
    "npm": (_prefixed("npm_", B62, 36), _ANYWHERE),
    "pypi": (_prefixed("pypi-AgEIcHlwaS5vcmc", B64URL, 120), _ANYWHERE),
    "hugging_face": (_prefixed("hf_", string.ascii_letters, 34), _ANYWHERE),
    "other_provider": (
        _either(
            _prefixed("gsk_ xai- pplx- r8_ lin_api_ ntn_ dckr_pat_ hvs. nfp_", B62, 40),
            _prefixed("shpat_ dapi SK key-", HEX, 32),
            _prefixed("dop_v1_ sk-or-v1- sbp_", HEX, 64),
            lambda rng: f"SG.{chars(rng, B64URL, 22)}.{chars(rng, B64URL, 43)}",
        ),
        _ANYWHERE,
    ),
    "hermit": (
        _prefixed("hmt_key_ hmt_at_ hmt_rt_ hmt_web_ hmt_code_ hmt_link_ hmt_inv_", B62, 43),
        _ANYWHERE,
    ),
    "jwt": (_jwt, _ANYWHERE),
    "private_key": (_pem, ("§", "Deploy key:\n§\nKeep it safe.", '{"private_key": "§"}', "```\n§\n```")),
    "solana_base58": (lambda rng: str(_keypair(rng)), _ANYWHERE),
    "solana_array": (
        lambda rng: json.dumps(list(bytes(_keypair(rng))), separators=(rng.choice([",", ", "]), ":")),
        _ANYWHERE,
    ),
    "seed_phrase": (
        lambda rng: _WORDS.to_mnemonic(rng.randbytes(rng.choice([16, 20, 24, 28, 32]))),
        ("§", "Seed phrase: §", 'MNEMONIC="§"', "The devnet wallet is § and holds nothing", "- `§`"),
    ),
    "password": (_password, _PASSWORD_SETTINGS),
    "password_in_prose": (_password, _SENTENCES),
    "password_in_flag": (_password, _FLAGS),
    "password_in_url": (_password, _URLS),
    "header": (_opaque, _HEADERS),
    "secret_value": (_opaque, _SECRET_SETTINGS),
}


def make(kind: str, rng: Random) -> str:
    return KINDS[kind][0](rng)


def samples(kind: str, count: int, seed: int = 0) -> Iterator[Sample]:
    """`count` secrets of a kind, going round the ways that kind is written down."""
    rng = Random(f"{kind}:{seed}")
    settings = KINDS[kind][1]
    for number in range(count):
        secret, setting = make(kind, rng), settings[number % len(settings)]
        yield Sample(kind, secret, setting.replace("§", secret), setting.replace("§", "[redacted]"))
