"""The cost of every event."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from morula.register.rigid import Floats
from morula.track.links import Links
from morula.track.motion import Motion
from morula.track.scene import NONE, Rows, Scene

ROOM = 4.0
SEPARATION, SEPARATION_SPREAD = 1.25, 0.3
MIDPOINT = 1.8
P_DIV, P_EXIT, P_ENTRY, P_MISS, P_FALSE, P_SPLIT = 0.01, 0.01, 0.003, 0.005, 0.003, 0.002


class Model:
    def __init__(self, scene: Scene, position: Floats, links: Links) -> None:
        self.scene, self.position = scene, position
        self.motion = Motion(scene, position, links)
        seen = (links.parent != NONE).sum()

        def rate(count, prior):
            return (count + 200 * prior) / (seen + 200)

        frame = scene.frame
        close = scene.distances[:, 0] < 0.6 * scene.spacing
        self.p_exit = rate(((links.children[:, 0] == NONE) & ~links.false & (frame < scene.frames - 1)).sum(), P_EXIT)
        self.p_entry = rate(((links.parent == NONE) & ~links.false & (frame > 0)).sum(), P_ENTRY)
        self.p_miss = rate(((links.parent != NONE) & (frame - frame[links.parent] > 1)).sum(), P_MISS)
        self.p_false = rate((links.false & ~close).sum(), P_FALSE)
        self.p_split = rate((links.false & close).sum(), P_SPLIT)
        self.p_div = rate(links.divides.sum(), P_DIV)
        if not seen:
            self.p_exit, self.p_entry = P_EXIT, P_ENTRY
        a, b = links.children[links.divides].T
        s = np.log(np.linalg.norm(position[a] - position[b], axis=1) / scene.spacing[a] + 1e-9)
        self.sep = (s.sum() + 5 * np.log(SEPARATION)) / (len(s) + 5)
        self.spread = np.sqrt((((s - self.sep) ** 2).sum() + 10 * SEPARATION_SPREAD**2) / (len(s) + 10))

    def _missed(self, parent, child):
        return -np.log(self.p_miss) * (self.scene.frame[child] - self.scene.frame[parent] - 1)

    def link(self, parent: Rows, child: Rows) -> Floats:
        m, clock = self.motion, self.scene.clock
        width = m.restless_before[parent] + m.restless_after[child]
        cost = m.cost(parent, m.behind[child], clock[child] - clock[parent], width) + self._missed(parent, child)
        if (v := self.scene.log_volume) is not None:
            cost += _student(v[child] - v[parent], 0.15) - 1
        return cost

    def division(self, parent: Rows, a: Rows, b: Rows) -> Floats:
        p, clock = self.position, self.scene.clock
        elapsed = (clock[a] + clock[b]) / 2 - clock[parent]
        cost = self.motion.cost(parent, (p[a] + p[b]) / 2, elapsed, np.log(MIDPOINT))
        s = np.maximum(np.linalg.norm(p[a] - p[b], axis=1), 0.4 * self.scene.spacing[a])
        cost += _student(np.log(s / self.scene.spacing[a]) - self.sep, self.spread, 8) + np.log(2 * np.pi * s**3)
        if (v := self.scene.log_volume) is not None:
            cost += _student((v[a] + v[b]) / 2 - v[parent] + 0.9, 0.4) + _student(v[a] - v[b], 0.25) - 2
        return cost - np.log(self.p_div) + self._missed(parent, a) + self._missed(parent, b)

    def entry(self, rows: Rows) -> Floats:
        frame = self.scene.frame[rows]
        return np.log(ROOM * self.scene.spacing[rows] ** 3) - np.log(self.p_entry + self.p_miss**frame)

    def exit(self, rows: Rows) -> Floats:
        return -np.log(self.p_exit + self.p_miss ** (self.scene.frames - 1 - self.scene.frame[rows]))

    def false(self, rows: Rows) -> Floats:
        spacing = self.scene.spacing[rows]
        near = np.exp(-((self.scene.distances[rows, 0] / spacing / 0.55) ** 4)) / 0.64
        return -np.log((self.p_false / ROOM + self.p_split * near) / spacing**3)


def _student(x, scale, freedom=4):
    return np.log(2.6 * scale) + (freedom + 1) / 2 * np.log1p((x / scale) ** 2 / freedom)
