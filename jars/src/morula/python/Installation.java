package morula.python;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import morula.Commands;
import morula.MorulaException;

/** Which Python to call: the one that `morula fiji install` wrote down beside the jar. */
final class Installation {
    static final String REMEDY = "In a terminal where the command morula works, run: morula fiji install FIJI_DIR"
            + " (FIJI_DIR is the folder of this Fiji or ImageJ).";

    private static final String RECORD = "morula-python.txt";
    /** Set by a Python that has started this ImageJ itself. */
    private static final String PROPERTY = "morula.python";

    private Installation() {}

    static String python() {
        if (System.getProperty(PROPERTY) != null) {
            return System.getProperty(PROPERTY);
        }
        try {
            byte[] record = Files.readAllBytes(Commands.jar().toPath().resolveSibling(RECORD));
            return new String(record, StandardCharsets.UTF_8).trim();
        } catch (IOException error) {
            throw new MorulaException("Morula does not know which Python to call: " + RECORD
                    + " is missing from the plugins folder. " + REMEDY);
        }
    }
}
