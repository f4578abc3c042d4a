"""The geometry of a division: the daughters land on either side of their mother, about a cell apart.

The sisters lie `d` micrometres apart along the unit vector `u`. Their middle lies `m` from where the mother was
expected. In nats of a density of both positions, per micrometre to the sixth:

    cost = T((d - D)^2, spread * D) + ln(2 pi max(d, NEAREST_SISTERS * D)^2)      how far apart
           + the angular central Gaussian's cost of u among the movie's axes      in which direction
           + T_3(o' S^-1 o, 1) + 1/2 ln det S + ln ALONG_SPINDLE                  how far off centre
    D = SEPARATION * usual spacing * (spacing / usual spacing)^SHRINKING
    o = m - RECOIL * the mother's last step, with its part along u divided by ALONG_SPINDLE
    S = the frame's scatter of steps + (OFF_CENTRE * usual spacing * (spacing / usual spacing)^SHRINKING)^2 I

The context is what the steps around the division cost as such, beyond their usual cost. A step is here what `motion`
leaves unexplained, and `q` its squared length under the frame's scatter:

    context = the fading sum, over the mother's last steps and each daughter's first, of T_3(q, M) - T_3(q, 1)
              + for each daughter's first step, T_3(q(step - PARTING * d * outwards), M) - T_3(q(step), M)
              - ROUNDING * (ln room - its mean over all nuclei)

`M` is `MITOTIC_STEP`, and the room is the mother's distance to her nearest neighbour, in spacings. The constants of
`D`, the spread, `RECOIL`, `OFF_CENTRE`, `PARTING` and `M` are priors, which give way to the movie's own divisions.
"""

import numpy as np

from morula.arrays import Floats, Rows
from morula.track.costs.densities import Scatter, dot, learnt_middle, learnt_scale, student_cost
from morula.track.costs.motion import Motion
from morula.track.costs.observed_steps import CellSteps
from morula.track.links import Links

PRIOR_DIVISIONS = 6.0
"""How many divisions the prior of a usual value is worth."""
SPREAD_PRIOR_DIVISIONS, SUBTLE_PRIOR_DIVISIONS = 2 * PRIOR_DIVISIONS, 3 * PRIOR_DIVISIONS
"""How many the prior of a spread is worth, and of an effect that noise hides. Both take more divisions to estimate."""
SEPARATION, SEPARATION_SPREAD = 1.4, 0.22
"""The distance between newborn sisters in spacings, and its spread as a share of itself."""
SEPARATION_FREEDOM = 8
"""The degrees of freedom of that distance's Student t. A spindle has its length, so the tails are light."""
SHRINKING = 0.5
"""How closely the separation follows the spacing through a movie, as an exponent."""
NEAREST_SISTERS = 0.35
"""A share of the usual separation. Nuclei have a size, so sisters grow no likelier as they come nearer than this."""
OFF_CENTRE, OFF_CENTRE_LOG_SPREAD = 0.11, 0.3
"""The spacings along one axis from a mother to her daughters' middle, beyond a step's noise; the spread of its log."""
OFF_CENTRE_TRIALS = np.linspace(-6, 3, 13)
"""The values of it that are tried on the movie's divisions, in those spreads from the prior."""
ALONG_SPINDLE = 1.5
"""How many times further off centre the daughters are along the line between them."""
RECOIL = -0.2
"""The share of her last step by which the middle of the daughters follows a mother."""
RECOIL_STEP = 0.2
"""The length, in spacings, of each of the steps that this prior is worth."""
PARTING = 0.05
"""The share of their separation by which each daughter goes on outwards in the next frame."""
MITOTIC_STEP = 1.45
"""How many times further than usual a cell moves just before and after a division."""
ROUNDING, ROOMIEST = 2.5, 1.4
"""A dividing cell rounds up and keeps its neighbours off: its odds grow with this power of the distance to the
nearest, from the inverse of so many spacings up to so many."""


class Mitosis:
    """The geometry of the divisions in `links`, as a cost for any other."""

    def __init__(self, motion: Motion, steps: CellSteps, links: Links) -> None:
        nodes = motion.nodes
        self.nodes, self.motion = nodes, motion
        mother = np.flatnonzero(links.divides & ~nodes.pauses[nodes.frame])
        child, sister = links.children[mother].T
        axis, separation, middle = self.measure(mother, child, sister)

        usual = np.median(nodes.spacing)
        x, y = np.log(nodes.spacing / usual), np.log(separation / usual)
        level = learnt_middle(y - SHRINKING * x[mother], np.log(SEPARATION), PRIOR_DIVISIONS)
        slope = (x[mother] @ (y - level) + SHRINKING) / (x[mother] @ x[mother] + 1)
        self._separation = usual * np.exp(level + slope * x)
        relative = separation / self._separation[mother] - 1
        self._spread = learnt_scale(relative**2, SEPARATION_SPREAD, SPREAD_PRIOR_DIVISIONS)
        worth = SUBTLE_PRIOR_DIVISIONS
        self._axes = Scatter(((3 * axis.T @ axis + worth * np.eye(3)) / (len(axis) + worth))[None])

        self._step_into, self._step_out = steps.into(motion.residual), steps.out_of(motion.residual)
        before, stiffness = self._step_into[mother], worth * (RECOIL_STEP * usual) ** 2
        self._recoil = ((before * middle).sum() + stiffness * RECOIL) / ((before**2).sum() + stiffness)
        parting = ((self._step_out[child] - self._step_out[sister]) * axis).sum(1) / separation / 2
        self._parting = learnt_middle(parting, PARTING, SPREAD_PRIOR_DIVISIONS)
        self._mitotic = learnt_scale(motion.squared[steps.own][steps.beside_division], MITOTIC_STEP, worth, 3)
        calm = student_cost(motion.squared, self._mitotic, 3) - student_cost(motion.squared, 1.0, 3)
        self._as_mother, self._as_daughter = steps.before(calm), steps.after(calm)
        room = np.log(np.clip(nodes.distances[:, 0] / nodes.spacing, 1 / ROOMIEST, ROOMIEST))
        self._as_mother -= ROUNDING * (room - room.mean())

        unit = usual * (nodes.frame_spacing[:, None, None] / usual) ** SHRINKING
        widths = OFF_CENTRE * np.exp(OFF_CENTRE_LOG_SPREAD * OFF_CENTRE_TRIALS)
        scatters = [Scatter(motion.scatter.matrices + (width * unit) ** 2 * np.eye(3)) for width in widths]
        fits = [self._middle_cost(scatter, mother, middle, axis).sum() for scatter in scatters]
        self._off_centre = scatters[np.argmin(fits + OFF_CENTRE_TRIALS**2 / 2)]

    def measure(self, mother: Rows, child: Rows, sister: Rows) -> tuple[Floats, Floats, Floats]:
        """The direction and distance from sister to child, and their middle's offset from the mother."""
        a, b = self.motion.surprise(mother, child), self.motion.surprise(mother, sister)
        separation = np.sqrt(dot(a - b, a - b)) + 1e-6
        return (a - b) / separation[:, None], separation, (a + b) / 2

    def cost(self, mother: Rows, axis: Floats, separation: Floats, middle: Floats) -> Floats:
        """The negative log density of both daughters' positions."""
        usual = self._separation[mother]
        shell = 2 * np.pi * np.maximum(separation, NEAREST_SISTERS * usual) ** 2
        apart = student_cost((separation - usual) ** 2, self._spread * usual, freedom=SEPARATION_FREEDOM)
        cost: Floats = apart + np.log(shell)
        cost += self._axes.direction_cost(np.zeros_like(mother), axis)
        return cost + self._middle_cost(self._off_centre, mother, middle, axis)

    def context_cost(self, mother: Rows, child: Rows, sister: Rows, span: Floats) -> Floats:
        """What the mother's last steps and the daughters' first cost as such, beyond what they cost as usual steps."""
        cost: Floats = self._as_mother[mother] + self._as_daughter[child] + self._as_daughter[sister]
        for daughter, outwards in (child, span), (sister, -span):
            step, frame = self._step_out.take(daughter, 0), self.nodes.frame[daughter]
            parting, still = (self.motion.scatter.squared(frame, step - k * outwards) for k in (self._parting, 0))
            cost += (dot(step, step) > 0) * (
                student_cost(parting, self._mitotic, 3) - student_cost(still, self._mitotic, 3)
            )
        return cost

    def _middle_cost(self, scatter: Scatter, mother: Rows, middle: Floats, axis: Floats) -> Floats:
        frame, offset = self.nodes.frame[mother], middle - self._recoil * self._step_into.take(mother, 0)
        offset -= axis * dot(offset, axis)[:, None] * (1 - 1 / ALONG_SPINDLE)
        volume: Floats = scatter.log_volume[frame] + np.log(ALONG_SPINDLE)
        return student_cost(scatter.squared(frame, offset), 1.0, 3) + volume
