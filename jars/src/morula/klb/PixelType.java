package morula.klb;

import java.nio.ByteBuffer;

/** KLB's pixel types, in the order of their codes. ImageJ shows all but the first two as 32-bit floats. */
enum PixelType {
    UINT8(1), UINT16(2), UINT32(4), UINT64(8), INT8(1), INT16(2), INT32(4), INT64(8), FLOAT32(4), FLOAT64(8);

    /** Above this, neighbouring whole numbers become the same float. */
    static final double MAX_EXACT = 0x1p24;

    final int bytes;
    final int shownBits;

    PixelType(int bytes) {
        this.bytes = bytes;
        shownBits = ordinal() < 2 ? 8 * bytes : 32;
    }

    boolean isWhole() {
        return this != FLOAT32 && this != FLOAT64;
    }

    /** Copies a row of pixels from a block's position into ImageJ's array. */
    void copy(ByteBuffer block, Object pixels, int at, int count) {
        if (this == UINT8) {
            block.get((byte[]) pixels, at, count);
        } else if (this == UINT16) {
            block.asShortBuffer().get((short[]) pixels, at, count);
        } else {
            for (int i = 0; i < count; i++) {
                ((float[]) pixels)[at + i] = next(block);
            }
        }
    }

    private float next(ByteBuffer block) {
        switch (this) {
            case UINT32:
                return Integer.toUnsignedLong(block.getInt());
            case UINT64:
                long value = block.getLong();
                return value >= 0 ? value : 2f * (value >>> 1 | value & 1);
            case INT8:
                return block.get();
            case INT16:
                return block.getShort();
            case INT32:
                return block.getInt();
            case INT64:
                return block.getLong();
            case FLOAT32:
                return block.getFloat();
            default:
                return (float) block.getDouble();
        }
    }
}
