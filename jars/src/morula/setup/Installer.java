package morula.setup;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import morula.MorulaException;

/**
 * The installer fills layers from files that have been downloaded. Micromamba makes the Python, and uv adds the wheels.
 * Both run offline with the scratch folder as their home, so they read no settings and leave no trace outside it.
 */
final class Installer {
    private static final int POLL_MS = 100;
    private static final int QUOTED_LINES = 3;
    private static final String KEPT_VARIABLES = "(?i)PATH|PATHEXT|SystemRoot|SystemDrive|ComSpec|windir|LANG|LC_.*";
    private static final String[] HOMES = {"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TMP", "TEMP"};

    private final Home home;
    private final Bundle bundle;
    private final Watch watch;

    Installer(Home home, Bundle bundle, Watch watch) {
        this.home = home;
        this.bundle = bundle;
        this.watch = watch;
    }

    void makePython(Path layer) throws IOException, InterruptedException {
        watch.show("Installing Python", 0, 1);
        for (Pin pin : bundle.pins(Pin.MICROMAMBA)) {
            if (pin.source.equals(Pin.FROM_ZIP)) {
                bundle.copy(pin, home.scratch.resolve(pin.name()));
            } else {
                Archives.untar(Downloads.file(home, pin), Computer.program(pin.part), tool(pin.part));
            }
        }
        Path root = Computer.newFolderForUnpacking(home.scratch);
        try {
            // Micromamba unpacks a package below a copy of its whole address, which would pass Windows' limit on a
            // path. So it gets a short address that leads nowhere, and finds the file in its cache by the hash.
            Path cache = Files.createDirectory(root.resolve("pkgs"));
            List<String> lines = new ArrayList<>(Arrays.asList("@EXPLICIT"));
            for (Pin pin : bundle.pins(Pin.PYTHON)) {
                Files.copy(Downloads.file(home, pin), cache.resolve(pin.name()));
                lines.add("file:///conda-forge/" + pin.path + "#sha256:" + pin.sha256);
            }
            Files.write(home.scratch.resolve("python.txt"), lines);
            run("micromamba", toolCommand(Pin.MICROMAMBA, "create", "--yes", "--offline", "--no-rc", "--no-shortcuts",
                    "--always-copy", "--root-prefix", root.toString(), "--prefix", layer.toString(),
                    "--file", "python.txt"));
        } finally {
            if (!root.startsWith(home.scratch)) {
                Home.delete(root);
            }
        }
    }

    /** The core's wheels go into the Python itself, and any other part's into its own layer. */
    void addWheels(String part, Path python, Path layer) throws IOException, InterruptedException {
        watch.show(part.equals(Pin.MORULA) ? "Installing Morula" : "Installing libraries", 0, 1);
        if (!Files.exists(tool(Pin.UV))) {
            Archives.unzip(Downloads.file(home, bundle.pins(Pin.UV).get(0)), Computer.program(Pin.UV), tool(Pin.UV));
        }
        List<String> lines = new ArrayList<>();
        for (Pin pin : bundle.pins(part)) {
            Path wheel = pin.source.equals(Pin.FROM_ZIP) ? home.scratch.resolve(pin.name()) : Downloads.file(home, pin);
            if (pin.source.equals(Pin.FROM_ZIP)) {
                bundle.copy(pin, wheel);
            }
            // The path is relative, because uv takes a # or a % in a user's name for a part of an address.
            lines.add("./" + home.scratch.relativize(wheel).toString().replace('\\', '/'));
        }
        Files.write(home.scratch.resolve("wheels.txt"), lines);
        ProcessBuilder uv = toolCommand(Pin.UV, "pip", "install", "--offline", "--no-config", "--no-index", "--no-deps",
                "--cache-dir", "uv-cache", "--python", python.toString(), "-r", "wheels.txt");
        if (!python.startsWith(layer)) {
            uv.command().addAll(Arrays.asList("--target", layer.toString()));
        }
        run("uv", uv);
    }

    /** Runs a program to its end, with its output in the log. */
    void run(String name, ProcessBuilder command) throws IOException, InterruptedException {
        watch.check();
        command.directory(home.scratch.toFile()).redirectErrorStream(true).redirectOutput(home.log.toFile());
        Process process = command.start();
        try {
            process.getOutputStream().close();
            while (!process.waitFor(POLL_MS, TimeUnit.MILLISECONDS)) {
                watch.check();
            }
        } finally {
            process.destroyForcibly().waitFor();
        }
        if (process.exitValue() != 0) {
            throw new MorulaException("Morula's Python could not be set up: " + name + " ended with the code "
                    + process.exitValue() + ". " + complaint() + "\nAll that it said is in " + home.log + ".");
        }
    }

    /** Returns the lines of the log that name a fault, or else its last ones. */
    private String complaint() throws IOException {
        String[] all = new String(Files.readAllBytes(home.log), StandardCharsets.UTF_8).trim().split("\\s*\\n\\s*");
        List<String> faults = Arrays.stream(all).filter(line -> line.matches("(?i)(fault|error|critical|cause)\\b.*"))
                .limit(QUOTED_LINES).collect(Collectors.toList());
        List<String> last = Arrays.asList(all).subList(Math.max(0, all.length - QUOTED_LINES), all.length);
        return String.join(" ", faults.isEmpty() ? last : faults);
    }

    private Path tool(String name) {
        return home.scratch.resolve(Computer.program(name));
    }

    private ProcessBuilder toolCommand(String name, String... arguments) {
        tool(name).toFile().setExecutable(true);
        ProcessBuilder builder = new ProcessBuilder(tool(name).toString());
        builder.command().addAll(Arrays.asList(arguments));
        Map<String, String> variables = builder.environment();
        variables.keySet().removeIf(variable -> !variable.matches(KEPT_VARIABLES));
        Arrays.stream(HOMES).forEach(variable -> variables.put(variable, home.scratch.toString()));
        return builder;
    }
}
