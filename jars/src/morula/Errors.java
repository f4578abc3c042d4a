package morula;

import ij.IJ;
import java.awt.GraphicsEnvironment;

/** Tells the user what went wrong. */
public final class Errors {
    private static final String TITLE = "Morula";
    private static final int LINE_CHARACTERS = 90;

    private Errors() {}

    /** Shows a dialog until it is closed, and stops a macro that runs on this thread. Headless, it prints. */
    public static void show(String message) {
        if (GraphicsEnvironment.isHeadless() || IJ.getInstance() == null) {
            System.err.println(TITLE + ": " + message);
            ij.macro.Interpreter.abort();
        } else {
            // The space keeps ImageJ from taking a message that starts with a file called <html> for a web page.
            IJ.error(TITLE, wrap(message.startsWith("<") ? " " + message : message));
        }
    }

    /** Breaks long lines, which ImageJ's dialogs would let run off the screen. */
    public static String wrap(String text) {
        String upTo = "{1," + LINE_CHARACTERS + "}";
        return text.replaceAll("(?m)(." + upTo + ")(?: +|$\\n?)|(." + upTo + ")", "$1$2\n").replaceAll("\\s+$", "");
    }
}
