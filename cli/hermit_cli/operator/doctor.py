"""`hermit doctor`."""

import os
from urllib.parse import urlsplit

import click


@click.command()
@click.argument("url", envvar="HERMIT_URL")
def doctor(url: str) -> None:
    """Check the deployment at URL, from the outside.

    With a write key in HERMIT_KEY it also saves, recalls and forgets a memory in a project of its
    own, for about 0.1 credits.
    """
    import httpx

    from hermit_cli.operator.doctor_checks import check_up

    key = os.environ.get("HERMIT_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise click.ClickException("HERMIT_KEY holds characters that no key has.")
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError
        client = httpx.Client(base_url=f"{parts.scheme}://{parts.netloc}", timeout=35)
    except (ValueError, httpx.InvalidURL):
        raise click.ClickException("Give Hermit's address, such as https://hermit.example.") from None
    failed = 0
    with client:
        for finding in check_up(client, key):
            click.echo(
                f"{finding.verdict:<5} {finding.check}" + (f": {finding.detail}" if finding.detail else "")
            )
            failed += finding.verdict == "FAIL"
    if failed:
        raise click.ClickException(f"{failed} of the checks failed.")
