"""The CycleGAN that makes frames look like better ones, and its training on unpaired frames."""
