"""Training the network: from scans and masks to a model folder and its scores."""
