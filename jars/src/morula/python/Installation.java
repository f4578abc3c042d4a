package morula.python;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import morula.Commands;
import morula.MorulaException;
import morula.setup.OwnPython;

/** This class starts the right Python: Morula's own, or the one that `morula fiji install` wrote down. */
public final class Installation {
    private static final String RECORD = "morula-python.txt";
    /** A Python that has started this ImageJ itself puts its own path into this property. */
    private static final String PROPERTY = "morula.python";

    private Installation() {}

    public static boolean isOwn() {
        return System.getProperty(PROPERTY) == null && OwnPython.isBundled();
    }

    /** Returns what to do about a Python that does not work. */
    public static String remedy() {
        return isOwn() ? "Under Plugins > Morula, choose Remove Python, and then Set Up or Update Python."
                : "Unpack all of Morula's zip into Fiji. Or, in a terminal where the command morula works, run: "
                        + "morula fiji install FIJI_DIR (FIJI_DIR is the folder of this Fiji or ImageJ).";
    }

    static Process start(String... arguments) {
        String python = isOwn() ? "in " + OwnPython.folder() : recorded();
        try {
            ProcessBuilder builder = isOwn() ? new OwnPython().command() : new ProcessBuilder(python);
            builder.command().addAll(Arrays.asList(arguments));
            String proxy = System.getProperty("https.proxyHost", "");
            if (!proxy.isEmpty()) { // Python downloads published models, and knows nothing of Fiji's settings.
                String port = System.getProperty("https.proxyPort", "443");
                builder.environment().put("https_proxy", "http://" + proxy + ":" + port);
            }
            return isOwn() ? OwnPython.start(builder) : builder.start();
        } catch (IOException error) {
            throw new MorulaException(
                    "Cannot start Morula's Python, " + python + ". It may have been moved or removed. " + remedy());
        }
    }

    private static String recorded() {
        if (System.getProperty(PROPERTY) != null) {
            return System.getProperty(PROPERTY);
        }
        try {
            byte[] record = Files.readAllBytes(Commands.jar().toPath().resolveSibling(RECORD));
            return new String(record, StandardCharsets.UTF_8).trim();
        } catch (IOException error) {
            throw new MorulaException("Morula does not know which Python to call: " + RECORD
                    + " is missing from the plugins folder. " + remedy());
        }
    }
}
