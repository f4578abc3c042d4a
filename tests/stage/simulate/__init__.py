"""Bright-field movies of nematode eggs that follow given timelines: cartoons, which teach nothing about real worms."""

from tests.stage.simulate.field import WormField

__all__ = ["WormField"]
