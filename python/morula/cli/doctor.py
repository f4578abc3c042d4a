"""`morula doctor`."""

import typer

import morula


def doctor() -> None:
    """Check that this installation works."""
    checks = morula.check_installation()
    for check in checks:
        print(f"{'ok' if check.ok else 'FAULT':6}{check.name:15}{check.detail}")
    if not all(check.ok for check in checks):
        raise typer.Exit(1)
    print("Morula is ready. Try: morula demo")
