package morula.corrector;

import java.awt.Color;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.HashMap;
import java.util.Map;
import morula.python.Message;

/** The lineage as Python laid it out (fiji/corrector/tree.py). Each array has an entry for each track. */
final class Tracks implements Legend {
    static final int NONE = -1;

    final int[] first;
    final int[] last;
    final int[] parent;
    final double[] row;
    final int[] doubtTrack;
    final int[] doubtTime;
    private final int[] colour;
    private final int[] cell;
    private final Map<Long, Integer> ofNucleus = new HashMap<>();

    Tracks(Message tree, byte[] nuclei) {
        first = tree.integers("first");
        last = tree.integers("last");
        parent = tree.integers("parent");
        row = tree.numbers("row");
        colour = tree.integers("colour");
        cell = tree.integers("cell");
        doubtTrack = tree.integers("doubt_track");
        doubtTime = tree.integers("doubt_time");
        IntBuffer rows = ByteBuffer.wrap(nuclei).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
        while (rows.hasRemaining()) {
            ofNucleus.put(key(rows.get(), rows.get()), rows.get());
        }
    }

    int of(int t, int label) {
        return ofNucleus.getOrDefault(key(t, label), NONE);
    }

    /** White for a nucleus that is not tracked yet. */
    Color colour(int track) {
        return track == NONE ? Color.WHITE : new Color(colour[track]);
    }

    boolean isCell(int track) {
        return track == NONE || cell[track] != 0;
    }

    @Override
    public Color colour(int t, int label) {
        return colour(of(t, label));
    }

    @Override
    public boolean isDashed(int t, int label) {
        return !isCell(of(t, label));
    }

    @Override
    public boolean isNumbered() {
        return true;
    }

    private static long key(int t, int label) {
        return (long) t << Integer.SIZE | Integer.toUnsignedLong(label);
    }
}
