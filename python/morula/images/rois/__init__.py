"""ImageJ's ROIs: sets for the ROI Manager, and AnnotatorJ's zip for each slice."""
