package morula.setup;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import morula.MorulaException;

/**
 * The home is the one folder that the set-up writes to. It holds layers: Python with the core's libraries, Morula
 * itself, and each extra. A layer is named after its pins, counts only once it is marked complete, and is never changed.
 */
final class Home {
    private static final String COMPLETE = "morula-complete";
    /** The usual folder also holds Morula's settings and models. Only what has such a name is ever deleted. */
    private static final String LAYER = "morula-[a-z]+-[0-9a-f]{8}";

    final Path folder;
    final Path downloads;
    final Path scratch;
    final Path log;
    private final Path changeLock;
    private final Path useLock;

    /** The Pythons that this Fiji has started, and its shared lock that tells other Fijis about them. */
    private static final List<Process> STARTED = new ArrayList<>();
    private static FileChannel using;
    private static FileChannel changing;

    Home() {
        String given = System.getenv("MORULA_HOME");
        // A folder that the user names may hold results with a layer's kind of name, such as morula-run-20250131.
        folder = given == null || given.isEmpty() ? Computer.dataFolder().resolve("morula")
                : Paths.get(given).toAbsolutePath().resolve("morula-python");
        downloads = folder.resolve("morula-downloads");
        scratch = folder.resolve("morula-scratch");
        log = folder.resolve("morula-setup.log");
        changeLock = folder.resolve(".morula-changing");
        useLock = folder.resolve(".morula-using");
    }

    Path layer(String part, List<Pin> pins) {
        return folder.resolve("morula-" + part + "-" + Pin.key(pins));
    }

    static boolean isComplete(Path layer) {
        return Files.exists(layer.resolve(COMPLETE));
    }

    static void markComplete(Path layer) throws IOException {
        Files.createFile(layer.resolve(COMPLETE));
    }

    /** Returns whether this part is there in any version. */
    boolean has(String part) {
        return layers().stream().anyMatch(layer -> isComplete(layer)
                && layer.getFileName().toString().startsWith("morula-" + part + "-"));
    }

    List<Path> layers() {
        List<Path> layers = new ArrayList<>();
        String[] names = folder.toFile().list((parent, name) -> name.matches(LAYER));
        for (String name : names == null ? new String[0] : names) {
            layers.add(folder.resolve(name));
        }
        return layers;
    }

    /** Keeps other set-ups and removals out until the result is closed, or this Fiji ends. */
    Closeable changing() throws IOException {
        Files.createDirectories(folder);
        synchronized (STARTED) {
            if ((changing != null && changing.isOpen()) || (changing = lock(changeLock, false)) == null) {
                throw new MorulaException("Morula's Python is being set up or removed in another window. Wait for it.");
            }
            return changing;
        }
    }

    void noteStarted(Process python) {
        synchronized (STARTED) {
            STARTED.removeIf(each -> !each.isAlive());
            STARTED.add(python);
            try {
                using = using == null ? lock(useLock, true) : using;
            } catch (IOException readOnly) {
                // An administrator has set this home up for all users, and none of them can delete from it.
            }
        }
    }

    /** Deletes these layers and returns true, unless this Fiji or another may be running one of them. */
    boolean deleteUnlessInUse(Collection<Path> layers) throws IOException {
        synchronized (STARTED) {
            if (STARTED.stream().anyMatch(Process::isAlive)) {
                return false;
            }
            if (using != null) {
                using.close();
                using = null;
            }
        }
        try (FileChannel alone = lock(useLock, false)) {
            if (alone != null) {
                for (Path layer : layers) {
                    delete(layer);
                }
            }
            return alone != null;
        }
    }

    /** Deletes a folder, but nothing that a link in it leads to. If that stops half way, it no longer counts. */
    static void delete(Path path) throws IOException {
        // This takes Windows' read-only files, and its junctions, which Java would enter as if they were folders.
        if (path.toFile().delete()) {
            return;
        }
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            Files.deleteIfExists(path.resolve(COMPLETE));
            try (DirectoryStream<Path> inside = Files.newDirectoryStream(path)) {
                for (Path each : inside) {
                    delete(each);
                }
            }
        }
        if (!path.toFile().delete()) {
            Files.deleteIfExists(path); // Only this call gives the cause.
        }
    }

    private static FileChannel lock(Path file, boolean shared) throws IOException {
        FileChannel channel =
                FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        try {
            if (channel.tryLock(0, 1, shared) != null) {
                return channel;
            }
        } catch (OverlappingFileLockException ours) {
            // Help > Refresh Menus has loaded this class anew, and the earlier one still holds the lock.
        }
        channel.close();
        return null;
    }
}
