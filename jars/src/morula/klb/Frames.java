package morula.klb;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import morula.MorulaException;
import morula.menu.Form;

/** The KLB files that a path stands for, in the order of their frames. Its twin is morula/images/opening.py. */
final class Frames {
    private static final int MAX_DEPTH = 3;
    private static final int LISTED = 4;

    private Frames() {}

    static List<File> find(File source, String filter) {
        if (!source.exists()) {
            throw new MorulaException(source + " does not exist. Check the path, and that its drive is connected.");
        }
        if (!source.isDirectory()) {
            return Arrays.asList(source);
        }
        List<File> files = shallowest(source);
        File root = sharedFolder(files);
        List<Name> names = files.stream().map(file -> new Name(root, file))
                .filter(name -> filter == null || name.text.contains(filter.toLowerCase(Locale.ROOT)))
                .collect(Collectors.toList());
        if (names.isEmpty()) {
            throw new MorulaException(source + " has no KLB files" + (filter == null ? "" : " named like " + filter)
                    + ". Choose a folder that has.");
        }
        Map<String, List<Name>> movies = Name.sortIntoMovies(names);
        List<Name> longest = Collections.max(movies.values(), Comparator.comparing(List::size));
        List<String> strays = new ArrayList<>();
        movies.values().removeIf(movie -> isOneFrame(movie) && !isOneFrame(longest)
                && !movie.get(0).shape().equals(longest.get(0).shape()) && strays.add(movie.get(0).file.getName()));
        note("Left out, as not named like the frames: ", strays);
        if (movies.size() > 1) {
            throw new MorulaException(source + " holds " + movies.size() + " movies (cameras, channels or embryos): "
                    + listed(new ArrayList<>(movies.keySet()))
                    + ". Put the part of the name that tells yours into \"Names contain\" (filter).");
        }
        return byNumber(movies.values().iterator().next());
    }

    /** Returns the KLB files in the folder; if there are none, those in its folders, and so on. */
    private static List<File> shallowest(File root) {
        List<File> folders = Arrays.asList(root);
        List<File> files = new ArrayList<>();
        for (int depth = 0; depth < MAX_DEPTH && files.isEmpty(); depth++) {
            List<File> deeper = new ArrayList<>();
            for (File folder : folders) {
                File[] entries = folder.listFiles(entry -> !entry.getName().matches("(\\.|__MACOSX|@eaDir).*"));
                for (File entry : entries == null ? new File[0] : entries) {
                    if (entry.getName().toLowerCase(Locale.ROOT).endsWith(".klb")) {
                        files.add(entry);
                    } else if (entry.isDirectory() && !new File(entry, "morula.json").exists()) {
                        deeper.add(entry);
                    }
                }
            }
            folders = deeper;
        }
        files.sort(null);
        return files;
    }

    private static File sharedFolder(List<File> files) {
        File folder = files.isEmpty() ? null : files.get(0).getParentFile();
        for (File file : files) {
            while (!file.toPath().startsWith(folder.toPath())) {
                folder = folder.getParentFile();
            }
        }
        return folder;
    }

    private static boolean isOneFrame(List<Name> movie) {
        return movie.stream().allMatch(name -> name.frame == movie.get(0).frame);
    }

    /** Sorts the frames. Corrected labels replace their twin; any other two files for one frame are refused. */
    private static List<File> byNumber(List<Name> movie) {
        TreeMap<Long, Name> frames = new TreeMap<>();
        for (Name name : movie) {
            frames.merge(name.frame, name, (first, second) -> {
                if (first.corrected == second.corrected) {
                    throw new MorulaException(first.file + " and " + second.file.getName() + " are both frame "
                            + name.frame + ". Move one away.");
                }
                return first.corrected ? first : second;
            });
        }
        List<String> gaps = new ArrayList<>();
        for (long frame : frames.tailMap(frames.firstKey(), false).keySet()) {
            long from = frames.lowerKey(frame) + 1;
            if (from < frame) {
                gaps.add(from + (from < frame - 1 ? "-" + (frame - 1) : ""));
            }
        }
        note("Frames missing from the folder: ", gaps);
        return frames.values().stream().map(name -> name.file).collect(Collectors.toList());
    }

    private static void note(String heading, List<String> things) {
        if (!things.isEmpty()) {
            Form.log(heading + listed(things) + ".");
        }
    }

    private static String listed(List<String> things) {
        int more = things.size() - LISTED;
        return more > 0 ? String.join(", ", things.subList(0, LISTED)) + " and " + more + " more"
                : String.join(", ", things);
    }
}
