"""Wall thickness: the largest sphere inside a mask that contains each voxel, and the surface coloured by it."""
