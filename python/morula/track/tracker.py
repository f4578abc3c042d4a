"""Tracking a whole movie."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from morula.lineage import Lineage, Pin
from morula.register.transforms import transform_table
from morula.track.candidates import propose
from morula.track.links import Links
from morula.track.model import Model
from morula.track.poses import find_poses, refine_poses, registered
from morula.track.scene import NONE, Scene, in_order
from morula.track.solve import solve
from morula.track.tracking import REVIEW, Tracking

PASSES = 3


def track(
    nuclei: pd.DataFrame,
    *,
    interval: float | None = None,
    pins: Sequence[Pin] = (),
    method: str = "global",
    embryo: int | None = None,
) -> Tracking:
    if nuclei.empty:
        empty = nuclei.assign(parent_t=None, parent_label=None, link_probability=np.nan, status="ok")
        return Tracking(Lineage(empty), transform_table([], np.zeros((0, 4, 4)), [], []), pd.DataFrame(columns=REVIEW))
    scene = Scene(in_order(nuclei))
    poses, close = find_poses(scene)
    links, everything = Links.none(scene.size), np.ones(scene.size, bool)
    for _ in range(PASSES):
        events = propose(Model(scene, registered(scene, poses), links), everything, everything)
        chosen, excess = solve(events)
        links = links.replaced(events[chosen])
        poses = refine_poses(scene, poses, links)
    linked = links.parent != NONE
    parents = scene.table[["t", "label"]].iloc[links.parent].astype("Int64").reset_index(drop=True)
    probability = np.zeros(scene.size + 1)
    probability[events.child[chosen]] = probability[events.sister[chosen]] = np.exp(-excess[chosen]).clip(0, 1)
    gap = linked & (scene.frame - scene.frame[links.parent] > 1)
    table = scene.table.assign(
        parent_t=parents["t"].where(linked),
        parent_label=parents["label"].where(linked),
        link_probability=np.where(linked, probability[:-1], np.nan),
        status=np.select([links.false, gap], ["spurious", "after_gap"], "ok"),
    )
    position = registered(scene, poses)
    step = pd.Series(np.linalg.norm(position - position[links.parent], axis=1)).where(linked)
    transforms = transform_table(scene.times, poses, step.groupby(scene.frame).median().to_numpy(), close)
    return Tracking(Lineage(table), transforms, pd.DataFrame(columns=REVIEW))
