package morula.images;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import morula.MorulaException;
import morula.python.Message;

/** Reads files through the Bio-Formats that Fiji brings. It is called by reflection, because plain ImageJ has none. */
final class BioFormats {
    /** A movie, its labels and its signals are read in turn, and opening a file may take minutes. */
    private static final int OPEN_FILES = 4;

    private final Map<String, Object> readers = new LinkedHashMap<>(OPEN_FILES, 1, true);

    /** Returns each series's shape and kind of pixel, with the OME description as the payload. */
    Message describe(String path, String version) {
        Object reader = reader(path, version);
        List<Map<String, Object>> series = new ArrayList<>();
        for (int at = 0; at < (Integer) call(path, reader, "getSeriesCount"); at++) {
            call(path, reader, "setSeries", at);
            Map<String, Object> fields = new LinkedHashMap<>();
            fields.put("shape", "TZCYX".chars().mapToObj(axis -> call(path, reader, "getSize" + (char) axis)).toArray());
            fields.put("type", call(path, reader, "getPixelType"));
            fields.put("is_little_endian", call(path, reader, "isLittleEndian"));
            fields.put("is_thumbnail", call(path, reader, "isThumbnailSeries"));
            series.add(fields);
        }
        String description = (String) call(path, call(path, reader, "getMetadataStore"), "dumpXML");
        return new Message().with("series", series).withPayload(description.getBytes(StandardCharsets.UTF_8));
    }

    byte[] plane(String path, String version, int series, int[] zct) {
        Object reader = reader(path, version);
        call(path, reader, "setSeries", series);
        return (byte[]) call(path, reader, "openBytes", call(path, reader, "getIndex", zct[0], zct[1], zct[2]));
    }

    void close() {
        while (!readers.isEmpty()) {
            closeOldest();
        }
    }

    /** Returns a file's reader. The `version` changes when the file does. */
    private Object reader(String path, String version) {
        String key = version + " " + path;
        if (!readers.containsKey(key)) {
            if (readers.size() == OPEN_FILES) {
                closeOldest();
            }
            // It gives each colour as a plane of its own, and of a pyramid only the finest level.
            Object reader = create("loci.formats.ChannelSeparator");
            call(path, reader, "setFlattenedResolutions", false);
            call(path, reader, "setMetadataStore", create("loci.formats.ome.OMEPyramidStore"));
            try {
                call(path, reader, "setId", path);
            } catch (MorulaException error) {
                call(path, reader, "close");
                throw error;
            }
            readers.put(key, reader);
        }
        return readers.get(key);
    }

    private void closeOldest() {
        String key = readers.keySet().iterator().next();
        call(key, readers.remove(key), "close");
    }

    private static Object create(String name) {
        try {
            return Class.forName(name).getConstructor().newInstance();
        } catch (ReflectiveOperationException error) {
            throw new MorulaException("Only Bio-Formats reads this kind of file, and this ImageJ has none. Use Fiji, "
                    + "or export the movie as OME-TIFF.");
        }
    }

    private static Object call(String path, Object target, String name, Object... arguments) {
        Method method = Arrays.stream(target.getClass().getMethods())
                .filter(each -> each.getName().equals(name) && each.getParameterCount() == arguments.length)
                .findFirst().orElseThrow(() -> new MorulaException("This Bio-Formats is too old. Update Fiji."));
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException | IllegalAccessException failure) {
            Throwable cause = failure.getCause() == null ? failure : failure.getCause();
            if (cause instanceof OutOfMemoryError) {
                throw (OutOfMemoryError) cause;
            }
            if (cause instanceof LinkageError || cause.getClass().getSimpleName().equals("MissingLibraryException")) {
                throw new MorulaException("This Fiji's Bio-Formats lacks a library that " + path + " needs (" + cause
                        + "). Update Fiji, or export the movie as OME-TIFF.");
            }
            if (cause.getClass().getSimpleName().equals("UnknownFormatException")) {
                throw new MorulaException(path + " is not in a format that Morula or Bio-Formats reads, or it is "
                        + "damaged or cut short. Export it as OME-TIFF.");
            }
            throw new MorulaException(path + " is damaged or cut short, or lacks a file that belongs to it (Bio-Formats: "
                    + cause + "). Copy or export it again.");
        }
    }
}
