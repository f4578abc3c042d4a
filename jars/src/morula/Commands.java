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
import morula.python.Message;

/** Morula's commands, as python/morula/commands describes them. The build puts that description into the jar. */
public final class Commands {
    private Commands() {}

    /** Returns the dialog of the command with this title, as python/morula/fiji/forms.py wrote it. */
    public static Message dialog(String title) {
        try (Scanner text = new Scanner(Commands.class.getResourceAsStream("dialogs.json"), "UTF-8")) {
            return Message.parse(text.useDelimiter("\\A").next()).message(title);
        }
    }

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
            while (lines.findWithinHorizon("\"(.+?)\", (.+)", 0) != null) {
                commands.put(lines.match().group(1), lines.match().group(2));
            }
        }
        return "";
    }

    /** Returns the file that this plugin was loaded from. */
    public static File jar() throws IOException {
        try {
            URLConnection inJar = Commands.class.getResource("Commands.class").openConnection();
            return new File(((JarURLConnection) inJar).getJarFileURL().toURI());
        } catch (URISyntaxException error) {
            throw new IOException(error);
        }
    }
}
