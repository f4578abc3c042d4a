package morula.klb;

import java.io.File;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.util.Arrays;
import morula.MorulaException;

/** The start of a KLB file. Axes run x, y, z, channel, time. Its twin is morula/images/formats/klb.py. */
final class Header {
    static final int X = 0, Y = 1, Z = 2, C = 3, T = 4, AXES = 5;
    static final int BYTES = 319;
    static final int UNCOMPRESSED = 0, BZIP2 = 1, ZLIB = 2;
    static final int MAX_FRAME_NUMBER = 999_999;

    private static final int VERSION = 2;
    private static final int SIZE_AT = 1, VOXEL_AT = 21, TYPE_AT = 41, CODEC_AT = 42, BLOCK_AT = 299;
    private static final double MAX_FRAME_VOXELS = 0x1p32, MAX_AXIS_VOXELS = 0x1p16, MAX_BLOCKS = 0x1p21;
    private static final double MAX_VOXEL_UM = 1000;
    private static final float NOT_SET = 1;

    final int[] size = new int[AXES];
    final int[] block = new int[AXES];
    /** How many blocks there are along each axis. */
    final int[] grid = new int[AXES];
    /** The voxel size in micrometres along x, y and z; null where the file does not state them. */
    final double[] voxelSize;
    final PixelType type;
    final int codec;

    Header(File file, ByteBuffer bytes) {
        double[] sizes = unsigned(bytes, SIZE_AT);
        double[] steps = unsigned(bytes, BLOCK_AT);
        int kind = Byte.toUnsignedInt(bytes.get(TYPE_AT));
        if (bytes.get(0) != VERSION || kind >= PixelType.values().length || product(sizes) * product(steps) == 0) {
            throw damaged(file, "its header is not that of KLB version 2");
        }
        type = PixelType.values()[kind];
        codec = Byte.toUnsignedInt(bytes.get(CODEC_AT));
        if (codec > ZLIB) {
            throw new MorulaException(
                    file + " uses KLB codec " + codec + ". Export it with bzip2, zlib or no compression.");
        }
        if (sizes[C] * sizes[T] > MAX_FRAME_NUMBER) {
            throw damaged(file, String.format("it claims %.0f frames of %.0f channels", sizes[T], sizes[C]));
        }
        if (product(sizes[X], sizes[Y], sizes[Z]) > MAX_FRAME_VOXELS
                || Math.max(sizes[X], Math.max(sizes[Y], sizes[Z])) > MAX_AXIS_VOXELS) {
            throw new MorulaException(String.format("%s has %.0f x %.0f x %.0f voxels; the limit is %,.0f in a frame "
                    + "and %,.0f along an axis. Crop or bin it.",
                    file, sizes[Z], sizes[Y], sizes[X], MAX_FRAME_VOXELS, MAX_AXIS_VOXELS));
        }
        for (int axis = 0; axis < AXES; axis++) {
            size[axis] = (int) sizes[axis];
            steps[axis] = Math.min(steps[axis], sizes[axis]);
            block[axis] = (int) steps[axis];
            grid[axis] = (size[axis] + block[axis] - 1) / block[axis];
        }
        if (product(grid[X], grid[Y], grid[Z]) > MAX_BLOCKS) {
            throw new MorulaException(String.format(
                    "%s is cut into more than %,.0f blocks a frame. Save it with larger ones.", file, MAX_BLOCKS));
        }
        double room = Math.min(Runtime.getRuntime().maxMemory() / 2, Integer.MAX_VALUE / 2);
        if (Math.max(product(steps) * type.bytes, sizes[X] * sizes[Y] * type.shownBits / 8) > room) {
            throw new MorulaException(file + " has planes or blocks that are too large for ImageJ's memory. "
                    + "Crop or bin it, or raise the limit in Edit > Options > Memory & Threads.");
        }
        voxelSize = voxelSize(bytes);
    }

    /** Returns where the blocks start: after the list of their ends. */
    long firstBlockAt() {
        return BYTES + Long.BYTES * Arrays.stream(grid).asLongStream().reduce(1, (a, b) -> a * b);
    }

    static MorulaException damaged(File file, String reason) {
        return new MorulaException(file + " is damaged: " + reason + ". Copy or export it again.");
    }

    private static double[] unsigned(ByteBuffer bytes, int at) {
        double[] numbers = new double[AXES];
        Arrays.setAll(numbers, axis -> Integer.toUnsignedLong(bytes.getInt(at + Integer.BYTES * axis)));
        return numbers;
    }

    private static double product(double... numbers) {
        return Arrays.stream(numbers).reduce(1, (a, b) -> a * b);
    }

    private static double[] voxelSize(ByteBuffer bytes) {
        double[] lengths = new double[C];
        for (int axis = X; axis <= Z; axis++) {
            float length = bytes.getFloat(VOXEL_AT + Float.BYTES * axis);
            if (length == NOT_SET || !(length > 0 && length < MAX_VOXEL_UM)) {
                return null;
            }
            lengths[axis] = new BigDecimal(length, new MathContext(6)).doubleValue(); // 0.208, not 0.20800002
        }
        return lengths;
    }
}
