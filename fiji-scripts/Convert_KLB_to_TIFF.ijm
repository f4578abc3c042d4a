// Saves every KLB file of a folder as a TIFF, for tools that cannot read KLB.
