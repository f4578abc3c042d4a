package morula;

import ij.IJ;
import ij.Macro;
import ij.gui.MessageDialog;
import ij.macro.Interpreter;
import java.util.Arrays;

/** Tells the user what went wrong. */
public final class Errors {
    private static final String TITLE = "Morula";
    private static final int LINE_CHARACTERS = 90;
    /** How ImageJ marks a thread on which a script has run a command. */
    private static final String SCRIPT_THREAD = "Run$_";
    private static volatile String last = "";

    private Errors() {}

    /** Shows a dialog until it is closed. Where ImageJ has no window, it prints. */
    public static void show(String message) {
        last = message;
        if (IJ.getInstance() == null) {
            System.err.println(TITLE + ": " + message);
        } else {
            // Not IJ.error, which takes some text for a web page and blames whichever macro happens to be running.
            new MessageDialog(IJ.getInstance(), TITLE, wrap(message));
        }
    }

    /** Returns the last message, once. It is for Python, when that runs ImageJ. */
    public static String take() {
        String message = last;
        last = "";
        return message;
    }

    /** Throw this to end a command without a further word, and with it the macro or script that called it. */
    public static RuntimeException stop() {
        Interpreter macro = Interpreter.getInstance();
        if (macro != null && Arrays.stream(new Throwable().getStackTrace())
                .anyMatch(caller -> caller.getClassName().equals(Interpreter.class.getName()))) {
            macro.setIgnoreErrors(true); // So that it ends without a second dialog.
            macro.abort(Macro.MACRO_CANCELED);
        } else if (Thread.currentThread().getName().startsWith(SCRIPT_THREAD)) {
            Macro.abort();
        }
        return new RuntimeException(Macro.MACRO_CANCELED);
    }

    /** Breaks long lines, which ImageJ's dialogs would let run off the screen. */
    public static String wrap(String text) {
        String upTo = "{1," + LINE_CHARACTERS + "}";
        return text.replaceAll("(?m)(." + upTo + ")(?: +|$\\n?)|(." + upTo + ")", "$1$2\n").replaceAll("\\s+$", "");
    }
}
