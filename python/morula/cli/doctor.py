"""`morula doctor`."""

import typer

import morula
from morula.cli.console import say


def doctor() -> None:
    """Check that this installation works."""
    from morula.fiji.installation import describe

    checks = morula.check_installation()
    for check in checks:
        say(f"{'ok' if check.ok else 'FAULT':6}{check.name:15}{check.detail}")
    say(f"{'':6}{'Fiji':15}{describe()}")
    if not all(check.ok for check in checks):
        raise typer.Exit(1)
    say("Morula is ready. Try: morula demo")
