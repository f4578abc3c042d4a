"""Training and scoring the zygote network."""
