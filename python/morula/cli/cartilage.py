"""`morula cartilage`."""

from typer import Typer

cartilage = Typer(no_args_is_help=True, help="Segment thin structures in micro-CT, and measure their wall thickness.")
