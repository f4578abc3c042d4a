"""The cost of each event: its negative log-likelihood, in nats. `model.py` adds up the terms.

| File | Models |
|---|---|
| `motion` | Where a nucleus is in the next frame; with `strain`, the embryo's swelling and shear |
| `mitosis` | Where two daughters land, and how cells move around a division |
| `metaphase_plate` | The direction of a division, from the mother's shape |
| `cell_cycle` | How a cell's age changes its chance of dividing |
| `appearance_change` | How volume and brightness change |
| `rates` | How often cells divide, enter, leave and are missed |
| `merges` | Two labels that are one in the frame before or after |
| `false_nuclei` | Labels that are no nucleus, or a piece of one |
| `pause` | Links and divisions across a pause in the movie |
| `spare_candidates` | Leaving out a candidate that the network did not accept |

`densities` and `observed_steps` are what these share. In the formulas:

- `T_d(r2, scale)` is `student_cost` in `d` dimensions at the squared distance `r2`, and `T` is `T_1`.
- `either(a, b) = -ln(exp(-a) + exp(-b))`.
- Positions are in micrometres, with the embryo's turns undone. A *spacing* is the frame's usual distance from a
  nucleus to the nearest other. An *interval* is the movie's usual time between frames.

Each term is fitted to the last pass's lineage. A prior that is *worth* 20 steps has as much say as 20 of the movie's
own. Constants that follow from no formula were set on simulated embryos and the curated lineages of `docs/figures.md`.

To add a cost, write a class here whose docstring gives its formula, make it in `CostModel`, and add it to the events
that it bears on. Events compete for the same nuclei, so a density of a new measurement must enter every kind of event.
"""
