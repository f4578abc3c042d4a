"""`morula zygote`."""

from typer import Typer

zygote = Typer(no_args_is_help=True, help="Measure day-one human embryos in time-lapse movies. For research only.")
