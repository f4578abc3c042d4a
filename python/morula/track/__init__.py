"""Tracking: from the nuclei of each frame to a lineage, and to what a person should check in it."""

from morula.track.embryos import Anchor
from morula.track.movie import track
from morula.track.pins import check_pin
from morula.track.review.fixes import accepting, fixing
from morula.track.review.rows import named_nuclei
from morula.track.solution import Tracking
from morula.track.tracker import Tracker

__all__ = ["Anchor", "Tracker", "Tracking", "accepting", "check_pin", "fixing", "named_nuclei", "track"]
