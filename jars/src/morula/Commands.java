package morula;

import ij.Menus;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URLConnection;
import java.util.Hashtable;
import java.util.Scanner;
import java.util.zip.ZipFile;

/** Makes Morula's commands known to an ImageJ that has not put them into its menu. */
public final class Commands {
    private Commands() {}

    /**
     * Plain ImageJ cannot build its menus without a screen, and so knows no command at all. A macro that starts with
     * call("morula.Commands.register") can run ours. It also serves an ImageJ into which they were never installed.
     */
    public static String register() throws IOException, ReflectiveOperationException {
        if (Menus.getCommands() == null) {
            Field table = Menus.class.getDeclaredField("pluginsTable");
            table.setAccessible(true);
            table.set(null, new Hashtable<String, String>());
        }
        @SuppressWarnings("unchecked")
        Hashtable<String, String> commands = Menus.getCommands();
        try (ZipFile jar = new ZipFile(jar());
                Scanner lines = new Scanner(jar.getInputStream(jar.getEntry("plugins.config")), "UTF-8")) {
            while (lines.findWithinHorizon("\"(.+?)\", (\\S+)", 0) != null) {
                commands.put(lines.match().group(1), lines.match().group(2));
            }
        }
        return "";
    }

    /** The file that this plugin was loaded from. */
    public static File jar() throws IOException {
        try {
            URLConnection inJar = Commands.class.getResource("Commands.class").openConnection();
            return new File(((JarURLConnection) inJar).getJarFileURL().toURI());
        } catch (URISyntaxException error) {
            throw new IOException(error);
        }
    }
}
