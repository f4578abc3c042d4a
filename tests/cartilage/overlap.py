"""The Dice coefficient of two whole masks, for tests and benchmarks."""

from morula.cartilage.agreement import dice_of, slice_counts


def dice(predicted, truth):
    return float(dice_of(*slice_counts(predicted, truth).sum(axis=0)))
