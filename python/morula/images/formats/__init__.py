"""One file for each image format. TIFF, which Morula also writes its own images in, is `morula.images.tiff`.

To add a format, subclass `StoredFrame` here, list its ending in `images/files.py` and its class in `images/readers.py`.
"""
