package morula.klb;

import java.io.File;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A file's path, cut into words and numbers. Its twin, which gives the reasons, is morula/images/naming.py. */
final class Name {
    private static final Pattern NUMBER = Pattern.compile("[0-9]+");
    private static final Pattern TIME = mark("t|tp|tm|time|timepoint|frame");
    private static final Pattern OTHER =
            mark("c|ch|chn|chan|channel|w|cm|cam|camera|view|angle|pos|position|xy|series|well|emb|embryo");
    private static final Pattern WEAK = mark("stack|s|p|e|z");
    private static final Pattern EMBRYO = mark("emb|embryo");
    private static final Pattern SUBJECT = mark("emb|embryo|cam|camera");
    private static final int COUNTER_DIGITS = 3;
    private static final int NONE = -1;

    final File file;
    final boolean corrected;
    /** The path below the folder, in lower case and without an ending. */
    final String text;
    long frame;
    /** Word i comes before number i, and there is one more word at the end. */
    private final List<String> words;
    private final List<String> digits = new ArrayList<>();

    Name(File root, File file) {
        this.file = file;
        String stem = root.toPath().relativize(file.toPath()).toString().replaceAll("(?i)\\.klb$", "");
        String plain = stem.replaceAll("(?i)_SegmentationCorrected$", "");
        corrected = !plain.equals(stem);
        plain += corrected && (plain.endsWith(".lux") || hasLabels(file)) ? ".label" : "";
        text = plain.toLowerCase(Locale.ROOT);
        words = Arrays.asList(NUMBER.split(plain, -1));
        for (Matcher number = NUMBER.matcher(plain); number.find(); ) {
            digits.add(number.group());
        }
    }

    /** Returns whether, beside this corrected file, there is a STEM.label of any frame. */
    private static boolean hasLabels(File file) {
        String labels = file.getName().replaceAll("(?i)_SegmentationCorrected\\.klb$", ".label");
        String wanted = NUMBER.matcher(labels).replaceAll("0");
        String[] others = file.getAbsoluteFile().getParentFile().list();
        return others != null && Arrays.stream(others)
            .map(other -> NUMBER.matcher(other.replaceAll("\\.[^.]*$", "")).replaceAll("0"))
            .anyMatch(wanted::equalsIgnoreCase);
    }

    /** Returns a text that is the same for names that differ only in their numbers. */
    String shape() {
        return NUMBER.matcher(text).replaceAll("0");
    }

    /** Numbers the frames, and groups the names by their pattern, which has * for the frame's number. */
    static Map<String, List<Name>> sortIntoMovies(List<Name> names) {
        Map<String, List<Name>> movies = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        names.stream().collect(Collectors.groupingBy(Name::shape)).values().forEach(alike -> split(alike, movies));
        return movies;
    }

    private static void split(List<Name> alike, Map<String, List<Name>> movies) {
        Name example = alike.get(0);
        int time = timeColumn(alike);
        alike.forEach(name -> name.frame = time == NONE ? 0 : name.number(time));
        long frames = time == NONE ? 0 : distinct(alike, time);
        List<Integer> starred = example.columns().filter(at -> at == time || distinct(alike, at) > 1
                && alike.stream().map(name -> name.frame + " " + name.number(at)).distinct().count() == frames
                && (alike.stream().allMatch(name -> name.number(at) == name.frame)
                        || !example.has(OTHER, at) && !example.has(WEAK, at)))
                .boxed().collect(Collectors.toList());
        for (Name name : alike) {
            StringBuilder pattern = new StringBuilder(name.words.get(0));
            for (int at = 0; at < name.digits.size(); at++) {
                pattern.append(starred.contains(at) ? "*" : name.digits.get(at)).append(name.words.get(at + 1));
            }
            movies.computeIfAbsent(pattern + ".klb", key -> new ArrayList<>()).add(name);
        }
    }

    private static int timeColumn(List<Name> alike) {
        Name example = alike.get(0);
        int[] possible = example.columns().filter(at -> example.isCounter(at) || !example.has(OTHER, at)).toArray();
        int marked = IntStream.of(possible).filter(at -> example.has(TIME, at)).max().orElse(NONE);
        int[] varying = IntStream.of(possible).filter(at -> distinct(alike, at) > 1).toArray();
        if (marked != NONE && IntStream.of(varying).allMatch(example::isWeak)) {
            return marked;
        }
        Comparator<Integer> likeness = Comparator.<Integer, Boolean>comparing(at -> example.has(TIME, at))
                .thenComparing(at -> !example.isWeak(at))
                .thenComparing(at -> distinct(alike, at))
                .thenComparing(at -> -spread(alike, at))
                .thenComparing(at -> at);
        return IntStream.of(varying).boxed().max(likeness).orElse(NONE);
    }

    private static long distinct(List<Name> alike, int at) {
        return alike.stream().mapToLong(name -> name.number(at)).distinct().count();
    }

    private static long spread(List<Name> alike, int at) {
        LongSummaryStatistics numbers = alike.stream().mapToLong(name -> name.number(at)).summaryStatistics();
        return numbers.getMax() - numbers.getMin();
    }

    private static Pattern mark(String words) {
        return Pattern.compile("(?i)(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))(" + words + ")[-_ =]?$");
    }

    private IntStream columns() {
        return IntStream.range(0, digits.size());
    }

    private long number(int at) {
        return new BigInteger(digits.get(at)).longValue();
    }

    private boolean isCounter(int at) {
        return digits.get(at).length() >= COUNTER_DIGITS && has(SUBJECT, at)
                || at == digits.size() - 1 && has(EMBRYO, at);
    }

    private boolean isWeak(int at) {
        return isCounter(at) || has(WEAK, at);
    }

    private boolean has(Pattern mark, int at) {
        return mark.matcher(words.get(at)).find();
    }
}
