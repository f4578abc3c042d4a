package morula.python;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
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
            File jar = new File(Installation.class.getProtectionDomain().getCodeSource().getLocation().toURI());
            return new String(Files.readAllBytes(jar.toPath().resolveSibling(RECORD)), StandardCharsets.UTF_8).trim();
        } catch (IOException | URISyntaxException error) {
            throw new MorulaException("Morula does not know which Python to call: " + RECORD
                    + " is missing from the plugins folder. " + REMEDY);
        }
    }
}
