"""Random draws that NumPy's generator lacks."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from numpy.random import Generator

Key = TypeVar("Key")


def log_uniform(rng: Generator, low: float, high: float) -> float:
    """A number that is as likely to lie in each doubling of the range."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def one_of(rng: Generator, shares: Mapping[Key, float]) -> Key:
    """One of the keys, each with the probability that is its value."""
    return list(shares)[rng.choice(len(shares), p=list(shares.values()))]
