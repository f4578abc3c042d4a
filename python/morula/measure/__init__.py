"""Measurements of each nucleus, which become columns of `nuclei.csv`.

`geometry` is what the tracker works from. `shape` and `signals` are measured after tracking. To add a measurement,
write a function here that gives a value for each label, and list its column in `OF_LABELS` of `pipeline/measure.py`.
"""
