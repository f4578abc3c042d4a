"""The formats that are built on HDF5: Luxendo's, Imaris's, BigDataViewer's, and plain datasets such as ilastik's."""
