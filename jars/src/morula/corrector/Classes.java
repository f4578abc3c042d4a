package morula.corrector;

import java.awt.Color;

/** The classes of a mask, whose values count from 1. */
final class Classes implements Legend {
    private final int[] colours;

    Classes(int[] colours) {
        this.colours = colours;
    }

    @Override
    public Color colour(int t, int label) {
        return new Color(colours[label - 1]);
    }

    @Override
    public boolean isDashed(int t, int label) {
        return false;
    }

    @Override
    public boolean isNumbered() {
        return false;
    }
}
