package morula;

import ij.IJ;
import ij.gui.GenericDialog;
import ij.plugin.BrowserLauncher;
import java.awt.Button;
import java.awt.Component;
import java.awt.Container;
import java.awt.event.ActionListener;
import java.awt.event.WindowAdapter;
import java.awt.event.WindowEvent;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import morula.python.Installation;

/** Shows a page of the manual in a browser, from the copy that is installed with the plugin (fiji/manual.py). */
public final class Manual {
    public static final String HELP = "Help";
    private static final String JAR = "Morula/morula-manual.jar";
    private static Path unpacked;

    private Manual() {}

    /** Gives a dialog a Help button, for the page of the command with this title. */
    public static void addButton(GenericDialog dialog, String command) {
        dialog.addHelp(HELP);
        dialog.addWindowListener(new WindowAdapter() {
            @Override
            public void windowOpened(WindowEvent event) {
                takeOver(dialog, click -> open(command));
            }
        });
    }

    /** Opens the page of the command with this title, and returns at once. */
    public static void open(String command) {
        new Thread(() -> {
            try {
                Path page = folder().resolve("docs/" + Commands.dialog(command).text("manual") + ".html");
                BrowserLauncher.openURL(page.toUri().toASCIIString());
            } catch (IOException error) {
                Errors.show("Cannot show the manual (" + error.getMessage() + "). " + Installation.remedy());
            }
        }, "Morula: manual").start();
    }

    /** ImageJ's own listener would put the address into a macro, which a user's path can break. */
    private static void takeOver(Component part, ActionListener listener) {
        if (part instanceof Button && ((Button) part).getLabel().trim().equals(HELP)) {
            for (ActionListener own : ((Button) part).getActionListeners()) {
                ((Button) part).removeActionListener(own);
            }
            ((Button) part).addActionListener(listener);
        } else if (part instanceof Container) {
            for (Component child : ((Container) part).getComponents()) {
                takeOver(child, listener);
            }
        }
    }

    /** A browser cannot look into a jar, so the pages are unpacked until Fiji ends. */
    private static synchronized Path folder() throws IOException {
        if (unpacked == null || !Files.isDirectory(unpacked.resolve("docs"))) {
            File beside = new File(Commands.jar().getParentFile(), JAR);
            try (ZipFile jar = new ZipFile(beside.isFile() ? beside : new File(IJ.getDirectory("plugins"), JAR))) {
                Path folder = Files.createTempDirectory("morula-manual");
                for (ZipEntry entry : Collections.list(jar.entries())) {
                    Path file = folder.resolve(entry.getName());
                    Files.createDirectories(file.getParent());
                    try (InputStream content = jar.getInputStream(entry)) {
                        Files.copy(content, file);
                    }
                }
                try (java.util.stream.Stream<Path> all = Files.walk(folder)) {
                    all.forEach(path -> path.toFile().deleteOnExit());
                }
                unpacked = folder;
            }
        }
        return unpacked;
    }
}
