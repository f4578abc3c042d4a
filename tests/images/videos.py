"""Small videos."""

import av


def write_video(path, planes, codec="ffv1", form="gray", options=None):
    with av.open(path, "w") as video:
        stream = video.add_stream(codec, 25, options=options or {})
        coder = stream.codec_context
        coder.height, coder.width, coder.pix_fmt = *planes.shape[1:3], form
        for plane in planes:
            source = "rgb24" if plane.ndim == 3 else "gray" if plane.itemsize == 1 else "gray16le"
            frame = av.VideoFrame.from_ndarray(plane, source)
            limited = form.startswith("yuv4")
            video.mux(stream.encode(frame.reformat(format=form, dst_color_range="MPEG" if limited else "JPEG")))
        video.mux(stream.encode())
