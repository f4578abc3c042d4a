package morula.setup;

import ij.IJ;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Scanner;
import morula.MorulaException;

/** This class knows what differs between Windows, Macs and Linux. */
final class Computer {
    private static final int OLDEST_MACOS = 13; // As in jars/pins.py.

    private Computer() {}

    /** Returns conda's name for this kind of computer. Windows on ARM runs Intel's programs. */
    static String kind() {
        if (IJ.isWindows()) {
            return "win-64";
        }
        if (!IJ.isMacOSX()) {
            String processor = System.getProperty("os.arch");
            return "linux-" + (processor.equals("amd64") ? "64" : processor);
        }
        // Java itself may be Intel's, run by Rosetta, and is then told an old version and the wrong processor.
        return ask("/usr/sbin/sysctl", "-n", "hw.optional.arm64").equals("1") ? "osx-arm64" : "osx-64";
    }

    /** Refuses, before anything is downloaded, a Mac on which the wheels would not load. */
    static void check() {
        String version = IJ.isMacOSX() ? ask("/usr/bin/sw_vers", "-productVersion") : "";
        if (version.matches("\\d+\\..*") && Integer.parseInt(version.split("\\.")[0]) < OLDEST_MACOS) {
            throw new MorulaException("Morula needs macOS " + OLDEST_MACOS + " or newer, and this is " + version + ".");
        }
    }

    /** Returns the folder for this user's programs, which is on the local disk and is not copied to a cloud. */
    static Path dataFolder() {
        String given = System.getenv(IJ.isWindows() ? "LOCALAPPDATA" : "XDG_DATA_HOME");
        String usual = IJ.isWindows() ? "AppData/Local" : IJ.isMacOSX() ? "Library/Application Support" : ".local/share";
        return given == null || given.isEmpty() ? Paths.get(System.getProperty("user.home"), usual) : Paths.get(given);
    }

    /** On Windows, micromamba opens no archive below a name with an accent, as a user's may be. */
    static Path newFolderForUnpacking(Path scratch) throws IOException {
        if (IJ.isWindows() && !scratch.toString().matches("\\p{ASCII}*")) {
            return Files.createTempDirectory(Paths.get(System.getenv("ProgramData")), "morula");
        }
        return Files.createDirectory(scratch.resolve("mamba"));
    }

    static String program(String name) {
        return IJ.isWindows() ? name + ".exe" : name;
    }

    static Path python(Path environment) {
        return environment.resolve(IJ.isWindows() ? "python.exe" : "bin/python");
    }

    private static String ask(String... command) {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().remove("SYSTEM_VERSION_COMPAT");
        try (Scanner words = new Scanner(builder.start().getInputStream(), "UTF-8")) {
            return words.hasNext() ? words.next() : "";
        } catch (IOException error) {
            throw new MorulaException("Cannot tell which kind of Mac this is: " + error.getMessage());
        }
    }
}
