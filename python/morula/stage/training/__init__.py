"""Training a stage classifier. Nothing else in `stage` imports Keras."""
