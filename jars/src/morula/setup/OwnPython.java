package morula.setup;

import ij.IJ;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import morula.MorulaException;

/** Morula's own Python is the one that the plugin sets up, where it came in the zip. This class has no windows. */
public final class OwnPython {
    /** Installed, a wheel takes up to this many times its size; and it is on the disk itself meanwhile. */
    private static final double UNPACKED_RATIO = 3.6;

    private final Bundle bundle = new Bundle();
    private final Home home = new Home();

    /** Returns whether this plugin came in the zip, and not from `morula fiji install`. */
    public static boolean isBundled() {
        return Bundle.file().isFile();
    }

    public static Path folder() {
        return new Home().folder;
    }

    /** Returns the extras that there are for this computer. */
    public List<String> extras() {
        return bundle.extras();
    }

    /** Returns whether an extra was installed, for this version or an earlier one. */
    public boolean has(String extra) {
        return home.has(extra);
    }

    public boolean isReady() {
        return missing(Arrays.asList()).isEmpty();
    }

    public boolean isOutOfDate() {
        return !isReady() && home.has(Pin.CORE);
    }

    /** Returns the bytes that a set-up with these extras would download. */
    public long downloadSize(Collection<String> extras) {
        return size(needed(missing(extras)).filter(pin -> Downloads.isNeeded(home, pin)));
    }

    /** Returns about how many bytes it would add to the disk. */
    public long diskSize(Collection<String> extras) {
        return (long) (UNPACKED_RATIO * size(needed(missing(extras))));
    }

    /** Returns whether a set-up with these extras would change nothing. */
    public boolean isComplete(Collection<String> extras) {
        return missing(extras).isEmpty();
    }

    /** Returns the command for this Python with all its extras. Add the arguments, and give it to `start`. */
    public ProcessBuilder command() {
        return command(extras().stream().filter(extra -> Home.isComplete(layer(extra))).collect(Collectors.toList()));
    }

    /** Starts the command, and keeps its files from being deleted meanwhile. */
    public static Process start(ProcessBuilder command) throws IOException {
        Process python = command.start();
        new Home().noteStarted(python);
        return python;
    }

    /**
     * Installs what is missing, and tries it. If that fails or is cancelled, what was there before is as it was, and
     * only whole downloads are kept.
     */
    @SuppressWarnings("try")
    public void setUp(Collection<String> extras, Watch watch) {
        Computer.check();
        try (Closeable lock = home.changing()) {
            List<String> parts = missing(extras);
            deleteUnfinished();
            checkSpace(diskSize(extras) + downloadSize(extras));
            try {
                install(parts, extras, watch);
            } finally {
                watch.show("Tidying up", 0, 1);
                tidy(isComplete(extras));
            }
        } catch (IOException | InterruptedException error) {
            throw new MorulaException("Morula's Python could not be set up in " + home.folder + ": " + cause(error)
                    + ". Check that the disk has room, and that you may write and run programs there.");
        }
    }

    /** Returns whether there is anything to remove. */
    public static boolean isOnDisk() {
        Home home = new Home();
        return !home.layers().isEmpty() || Files.exists(home.downloads);
    }

    /** Deletes every version, and any downloads. */
    @SuppressWarnings("try")
    public static void remove() {
        Home home = new Home();
        try (Closeable lock = home.changing()) {
            if (!home.deleteUnlessInUse(home.layers())) {
                throw new MorulaException("Morula's Python is in use. Close Morula's windows, and any other Fiji.");
            }
            for (Path rest : Arrays.asList(home.downloads, home.scratch, home.log)) {
                Home.delete(rest);
            }
        } catch (IOException error) {
            throw new MorulaException("Cannot remove all of Morula's Python: " + cause(error) + ". Try again.");
        }
    }

    private void install(List<String> parts, Collection<String> extras, Watch watch)
            throws IOException, InterruptedException {
        if (parts.isEmpty()) {
            return;
        }
        Files.createDirectories(home.scratch);
        Files.createDirectories(home.downloads);
        new Downloads(home).fetch(needed(parts).collect(Collectors.toList()), watch);
        Installer installer = new Installer(home, bundle, watch);
        for (String part : parts) {
            if (part.equals(Pin.CORE)) {
                installer.makePython(layer(part));
            }
            installer.addWheels(part, Computer.python(layer(Pin.CORE)), layer(part));
        }
        watch.show("Trying Morula on a simulated embryo", 0, 1);
        installer.run("its self-test", command(extras, "-X", "utf8", "-m", "morula", "doctor"));
        for (String part : parts) {
            Home.markComplete(layer(part));
        }
    }

    /** Deletes what a set-up has left unfinished, be it this one or one that ended with its Fiji. */
    private void deleteUnfinished() throws IOException {
        for (Path layer : home.layers()) {
            if (!Home.isComplete(layer)) {
                Home.delete(layer);
            }
        }
        Home.delete(home.scratch);
    }

    /** A virus scanner may hold a file. That must neither undo a success nor hide the cause of a failure. */
    private void tidy(boolean succeeded) {
        try {
            deleteUnfinished();
            if (succeeded) {
                List<Path> earlier = home.layers();
                earlier.removeAll(parts(extras()).map(this::layer).collect(Collectors.toList()));
                home.deleteUnlessInUse(earlier);
                Home.delete(home.downloads);
            }
        } catch (IOException error) {
            IJ.log("Morula: the next set-up deletes what this one could not: " + cause(error));
        }
    }

    private void checkSpace(long bytes) {
        long free = home.folder.toFile().getUsableSpace();
        if (free < bytes) {
            throw new MorulaException(String.format("The set-up needs %,d MB on the disk of %s, which has %,d MB free. "
                    + "Make room, and try again.", bytes / 1_000_000, home.folder, free / 1_000_000));
        }
    }

    private ProcessBuilder command(Collection<String> extras, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(Computer.python(layer(Pin.CORE)).toString());
        builder.command().addAll(Arrays.asList(arguments));
        // The user's other Pythons must not reach into this one.
        Map<String, String> variables = builder.environment();
        variables.keySet().removeIf(name -> name.matches("(?i)PYTHON.*"));
        variables.put("PYTHONNOUSERSITE", "1");
        Stream<String> layers = parts(extras).skip(1).map(part -> layer(part).toString());
        variables.put("PYTHONPATH", layers.collect(Collectors.joining(File.pathSeparator)));
        return builder;
    }

    private static Stream<String> parts(Collection<String> extras) {
        return Stream.concat(Stream.of(Pin.CORE, Pin.MORULA), extras.stream());
    }

    private List<String> missing(Collection<String> extras) {
        return parts(extras).filter(part -> !Home.isComplete(layer(part))).collect(Collectors.toList());
    }

    private Path layer(String part) {
        return home.layer(part, part.equals(Pin.CORE) ? bundle.pins(Pin.PYTHON, part) : bundle.pins(part));
    }

    /** Returns the files of these parts, and of the tools that install them. */
    private Stream<Pin> needed(List<String> parts) {
        List<String> all = new ArrayList<>(parts);
        all.addAll(parts.isEmpty() ? Arrays.asList() : Arrays.asList(Pin.UV));
        all.addAll(parts.contains(Pin.CORE) ? Arrays.asList(Pin.MICROMAMBA, Pin.PYTHON) : Arrays.asList());
        return bundle.pins(all.toArray(new String[0])).stream();
    }

    private static long size(Stream<Pin> pins) {
        return pins.mapToLong(pin -> pin.size).sum();
    }

    /** Java gives some causes only as the name of the exception's class. */
    private static String cause(Exception error) {
        String kind = error.getClass().getSimpleName().replace("Exception", "").replaceAll("(?<=[a-z])(?=[A-Z])", " ");
        return error.getClass() == IOException.class ? error.getMessage()
                : error.getMessage() + " (" + kind.toLowerCase(Locale.ROOT) + ")";
    }
}
