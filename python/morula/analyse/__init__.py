"""From a measured lineage to biology: cell cycles, volumes, fates, signals and comparisons."""
