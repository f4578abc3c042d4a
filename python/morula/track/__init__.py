"""Tracking: from the nuclei of each frame to a lineage, and to what a person should check in it."""

from morula.track.tracker import track
from morula.track.tracking import Tracking

__all__ = ["Tracking", "track"]
