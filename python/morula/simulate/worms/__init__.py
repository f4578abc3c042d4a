"""Bright-field movies of nematode eggs that follow given timelines: cartoons, which teach nothing about real worms."""

from morula.simulate.worms.field import WormField

__all__ = ["WormField"]
