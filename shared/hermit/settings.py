"""The deployment's settings, read once from the environment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from hermit.amounts import parse_credits
from hermit.loopback import is_loopback


@dataclass(frozen=True)
class Settings:
    url: str = "http://127.0.0.1:4376"
    table: str = "hermit"
    kms_key: str = ""
    chore_queue: str = ""
    burn_queue: str = ""
    allowance: int = parse_credits("50")
    rate_limit: int = 120
    allowed_users: frozenset[str] = frozenset()
    github_client_id: str = ""
    github_client_secret: str = field(default="", repr=False)
    github_url: str = "https://github.com"
    github_api_url: str = "https://api.github.com"
    oauth_iss: bool = True
    oauth_metadata_documents: bool = True
    mint: str = ""
    # Providers put their API key in this URL.
    solana_rpc_url: str = field(default="", repr=False)
    metering: bool = True
    # Besides the hosted MCP clients'. `*` stands for every origin.
    allowed_origins: frozenset[str] = frozenset()
    # Requests a minute for all of an account's keys and apps together. None is ten times `rate_limit`.
    account_rate_limit: int | None = None
    memory_mb: int = 1769
    # Whether this is `hermit serve`, whose user is likely to be its operator too.
    is_local: bool = False
    # Strangers may then reach it, whatever `url` says.
    is_behind_proxy: bool = False

    @property
    def burning_is_on(self) -> bool:
        # Without metering, a burn would destroy tokens for credit that buys nothing.
        return bool(self.mint and self.solana_rpc_url) and self.metering

    @property
    def github_is_on(self) -> bool:
        return bool(self.github_client_id and self.github_client_secret)

    @property
    def sign_up(self) -> Literal["open", "listed", "closed"]:
        """Who may make an account, besides a team's guests."""
        if self.allowed_users:
            return "open" if "*" in self.allowed_users else "listed"
        return "open" if is_loopback(self.url) and not self.is_behind_proxy else "closed"

    def admits(self, *identities: str | None) -> bool:
        """Whether an account that exists may be used by any of these GitHub ids and wallet addresses."""
        return self.sign_up != "listed" or not self.allowed_users.isdisjoint(identities)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "Settings":
        """Raises ValueError, naming the variable, for a value that cannot be used."""

        def read(name: str, default: str = "") -> str:
            return environment.get(f"HERMIT_{name}", "").strip() or default

        def number(name: str, unit: str, default: object = "") -> int:
            if not (text := read(name, str(default))).isdecimal() or int(text) < 1:
                raise ValueError(f"HERMIT_{name} must be a whole number of {unit}, 1 or more.")
            return int(text)

        function_memory = environment.get("AWS_LAMBDA_FUNCTION_MEMORY_SIZE") or cls.memory_mb
        return cls(
            url=_origin("URL", read("URL", cls.url)),
            table=read("TABLE", cls.table),
            kms_key=read("KMS_KEY"),
            chore_queue=read("CHORE_QUEUE"),
            burn_queue=read("BURN_QUEUE"),
            allowance=_allowance(read("FREE_CREDITS", "50")),
            rate_limit=number("RATE_LIMIT", "requests a minute", cls.rate_limit),
            allowed_users=frozenset(read("ALLOWED_USERS").replace(",", " ").split()),
            github_client_id=read("GITHUB_CLIENT_ID"),
            github_client_secret=read("GITHUB_CLIENT_SECRET"),
            github_url=read("GITHUB_URL", cls.github_url).rstrip("/"),
            github_api_url=read("GITHUB_API_URL", cls.github_api_url).rstrip("/"),
            oauth_iss=_switch("OAUTH_ISS", read("OAUTH_ISS", "on")),
            oauth_metadata_documents=_switch("OAUTH_CIMD", read("OAUTH_CIMD", "on")),
            mint=read("MINT"),
            solana_rpc_url=read("SOLANA_RPC_URL"),
            metering=_switch("METERING", read("METERING", "on")),
            allowed_origins=frozenset(
                entry if entry == "*" else _origin("ALLOWED_ORIGINS", entry)
                for entry in read("ALLOWED_ORIGINS").replace(",", " ").split()
            ),
            account_rate_limit=(
                number("ACCOUNT_RATE_LIMIT", "requests a minute") if read("ACCOUNT_RATE_LIMIT") else None
            ),
            memory_mb=number("MEMORY_MB", "megabytes", function_memory),
        )


def _origin(name: str, url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise ValueError(f"HERMIT_{name} must be an origin with no path, such as https://hermit.example.")
    # Browsers and wallets leave the default port out of an origin, and it is compared as text.
    default_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"


def _switch(name: str, value: str) -> bool:
    if value.lower() not in ("on", "true", "1", "off", "false", "0"):
        raise ValueError(f"HERMIT_{name} must be on or off.")
    return value.lower() in ("on", "true", "1")


def _allowance(credits: str) -> int:
    try:
        return parse_credits(credits)
    except ValueError as error:
        raise ValueError(f"HERMIT_FREE_CREDITS: {error}") from None
