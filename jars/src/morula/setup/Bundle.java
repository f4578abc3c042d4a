package morula.setup;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import morula.Commands;
import morula.MorulaException;

/** The bundle comes with the zip. It holds Morula's wheel, and the pins for each kind of computer. */
final class Bundle {
    private static final String PLACE = "Morula/morula-python.jar"; // As in morula/fiji/installation.py.
    private static final List<String> BASICS = Arrays.asList(Pin.MICROMAMBA, Pin.UV, Pin.PYTHON, Pin.CORE, Pin.MORULA);

    private final File file = file();
    private final List<Pin> pins;

    Bundle() {
        String kind = Computer.kind();
        try (ZipFile jar = new ZipFile(file)) {
            ZipEntry list = jar.getEntry(kind + ".tsv");
            if (list == null) {
                throw new MorulaException("This zip of Morula has no Python for this kind of computer, " + kind + ".");
            }
            pins = new BufferedReader(new InputStreamReader(jar.getInputStream(list), StandardCharsets.UTF_8))
                    .lines().map(Pin::new).collect(Collectors.toList());
        } catch (IOException error) {
            throw new MorulaException(file + " is damaged. Unpack Morula's zip into Fiji again.");
        }
    }

    /** Returns where the bundle is, if it is there at all. */
    static File file() {
        try {
            return new File(Commands.jar().getParentFile(), PLACE);
        } catch (IOException error) {
            throw new IllegalStateException(error);
        }
    }

    List<Pin> pins(String... parts) {
        return pins.stream().filter(pin -> Arrays.asList(parts).contains(pin.part)).collect(Collectors.toList());
    }

    List<String> extras() {
        return pins.stream().map(pin -> pin.part).distinct().filter(part -> !BASICS.contains(part))
                .collect(Collectors.toList());
    }

    void copy(Pin pin, Path target) throws IOException {
        Archives.unzip(file.toPath(), pin.name(), target);
    }
}
