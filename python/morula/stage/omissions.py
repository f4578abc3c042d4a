"""Notes on what cropping may have miscounted. A dead embryo taken for debris, or the reverse, biases the outcomes."""

from collections.abc import Collection

from morula.mentions import option
from morula.stage import layout
from morula.stage.finding.objects import UNCHANGING
from morula.stage.folder import FieldRecord
from morula.words import count


def omission_notes(fields: Collection[FieldRecord], used: Collection[layout.EmbryoId]) -> list[str]:
    """Notes on still objects and empty fields. `used` are the embryos that count: a user may have deleted some."""
    notes = []
    still = (embryo for field in fields for embryo, thing in field.embryos.items() if thing.still)
    if kept := [embryo for embryo in still if embryo in used]:
        notes.append(
            f"Counted, though nothing in them changes: {count(len(kept), 'embryo')}, such as {kept[0]}. Check that "
            f"they are dead embryos and not debris; see the column still in {layout.EMBRYOS}."
        )
    if left := [field.name for field in fields for thing in field.things if thing.rejected == UNCHANGING]:
        notes.append(
            f"Not counted: {count(len(left), 'still object')}, taken for debris or empty shells. If they are dead "
            f"embryos, the deaths are too few. See {layout.REJECTED} and {left[0]}/{layout.FIELD_PICTURE}."
        )
    if len(fields) > 1 and (empty := [field for field in fields if not field.embryos]):
        notes.append(
            f"No embryo was found in {len(empty)} of {len(fields)} fields, such as {empty[0].name} "
            f"({empty[0].position}). A well or condition with no embryo has no row in the results."
        )
    return notes


def size_advice(field: FieldRecord) -> str:
    """What to check about a field in which no embryo was found."""
    length, width = (size / field.pixel_um for size in field.embryo_size_um)
    return (
        f"Embryos of about {length:.0f} x {width:.0f} pixels were sought. Measure one in Fiji: if it has another "
        f"size, correct {option('pixel_size')} or {option('embryo_size')}. If not, it needs a sharp outline that lies "
        "whole in the picture."
    )
