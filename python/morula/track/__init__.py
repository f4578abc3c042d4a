"""Tracking: from the nuclei of each frame to a lineage, and to what a person should check in it.

`movie.track` follows the data: the table becomes `nodes`, `embryos` picks one embryo, and `poses` undoes its turns.
Each pass then gives `costs` to the possible `events`, and the `solver` chooses among them, within the `pins`. The
`solution` becomes tables, with `probabilities`, `debris` and a `review`. After an edit, `tracker` solves again nearby.
"""

from morula.track.embryos import Anchor
from morula.track.movie import track
from morula.track.pins import check_pin
from morula.track.review.fixes import accepting, fixing
from morula.track.review.rows import named_nuclei
from morula.track.solution import Tracking
from morula.track.tracker import Tracker

__all__ = ["Anchor", "Tracker", "Tracking", "accepting", "check_pin", "fixing", "named_nuclei", "track"]
