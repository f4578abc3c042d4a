package morula.klb;

import static morula.klb.Header.C;
import static morula.klb.Header.T;
import static morula.klb.Header.X;
import static morula.klb.Header.Y;
import static morula.klb.Header.Z;

import ij.process.ByteProcessor;
import ij.process.FloatProcessor;
import ij.process.ImageProcessor;
import ij.process.ShortProcessor;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** One layer of decoded blocks. It covers whole planes: several in z, and perhaps several channels and times. */
final class Slab {
    /** The decoded blocks, row by row. */
    final byte[][] blocks;
    private final File file;
    private final Header header;
    private final List<Integer> place;
    private final int depth;
    private final int channels;
    private final int planes;

    /** Makes the layer around this plane. Those at the far ends of the file are thinner. */
    Slab(File file, Header header, int z, int channel, int time) {
        this.file = file;
        this.header = header;
        place = placeOf(z, channel, time);
        blocks = new byte[header.grid[X] * header.grid[Y]][];
        depth = extent(Z, z);
        channels = extent(C, channel);
        planes = depth * channels * extent(T, time);
    }

    boolean holds(File source, int z, int channel, int time) {
        return file.equals(source) && place.equals(placeOf(z, channel, time));
    }

    long bytes() {
        return (long) header.size[X] * header.size[Y] * planes * header.type.bytes;
    }

    int blockBytes(int n) {
        return extent(X, left(n)) * extent(Y, top(n)) * planes * header.type.bytes;
    }

    ImageProcessor plane(int z, int channel, int time) {
        int[] step = header.block;
        int within = (time % step[T] * channels + channel % step[C]) * depth + z % step[Z];
        int width = header.size[X];
        ImageProcessor plane = blank(header);
        for (int n = 0; n < blocks.length; n++) {
            int wide = extent(X, left(n));
            int high = extent(Y, top(n));
            int rowBytes = wide * header.type.bytes;
            for (int row = 0; row < high; row++) {
                ByteBuffer source = ByteBuffer.wrap(blocks[n], (within * high + row) * rowBytes, rowBytes);
                source.order(ByteOrder.LITTLE_ENDIAN);
                header.type.copy(source, plane.getPixels(), (top(n) + row) * width + left(n), wide);
            }
        }
        return plane;
    }

    static ImageProcessor blank(Header header) {
        int width = header.size[X];
        int height = header.size[Y];
        return header.type.shownBits == 8 ? new ByteProcessor(width, height)
                : header.type.shownBits == 16 ? new ShortProcessor(width, height) : new FloatProcessor(width, height);
    }

    private List<Integer> placeOf(int z, int channel, int time) {
        return Arrays.asList(z / header.block[Z], channel / header.block[C], time / header.block[T]);
    }

    private int left(int n) {
        return n % header.grid[X] * header.block[X];
    }

    private int top(int n) {
        return n / header.grid[X] * header.block[Y];
    }

    /** Returns the length, along an axis, of the block that holds this position. */
    private int extent(int axis, int at) {
        int step = header.block[axis];
        return Math.min(step, header.size[axis] - at / step * step);
    }
}
