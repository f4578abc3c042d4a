"""The lineage type, and the formats in which other programs exchange lineages."""

from morula.lineage.pins import Nucleus, Pin
from morula.lineage.status import NOT_CELLS, Status
from morula.lineage.tree import KEY, NO_PARENT, PARENT, POSITION, Lineage

__all__ = ["KEY", "NOT_CELLS", "NO_PARENT", "PARENT", "POSITION", "Lineage", "Nucleus", "Pin", "Status"]
