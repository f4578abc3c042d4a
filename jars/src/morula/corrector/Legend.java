package morula.corrector;

import java.awt.Color;

/** How the outline of each label is drawn. */
interface Legend {
    Color colour(int t, int label);

    boolean isDashed(int t, int label);

    /** Whether labels are nuclei, with their numbers and bold outlines, and not classes, which may be very thin. */
    boolean isNumbered();
}
