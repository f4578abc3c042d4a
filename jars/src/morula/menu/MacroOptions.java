package morula.menu;

import ij.plugin.frame.Recorder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import morula.MorulaException;

/**
 * Reads "key=value key=[a value] flag". ImageJ's own reader finds keys inside other values, cuts a path at a lone
 * bracket, and passes over a misspelt key.
 */
final class MacroOptions {
    private static final Pattern OPTION = Pattern.compile("([^\\s=]+)(?:=(\\S*))?");

    private MacroOptions() {}

    static void read(String options, Map<String, Field> fields) {
        StringJoiner flags = new StringJoiner("|", "(", ")");
        fields.values().stream().filter(field -> field.kind == Field.Kind.FLAG).forEach(field -> flags.add(field.key));
        Matcher closing = Pattern.compile("](?=\\s*$|\\s+\\w+=|\\s+" + flags + "(\\s|$))").matcher(options);
        Matcher option = OPTION.matcher(options);
        for (int at = 0; option.find(at); ) {
            Field field = fields.get(option.group(1));
            String value = option.group(2);
            if (field == null || (value == null) != (field.kind == Field.Kind.FLAG)) {
                throw new MorulaException("The macro has an unknown option, " + option.group() + ". The options are "
                        + String.join(", ", fields.keySet()) + ". Put [ ] around a value that has spaces.");
            }
            at = option.end();
            if (value != null && value.startsWith("[")) {
                at = endOfValue(options, option.start(2), closing);
                value = options.substring(option.start(2) + 1, at - 1);
            }
            field.set(value == null ? "true" : inUtf8(value));
        }
    }

    /** Returns the inside of a string for the recorder, which spoils a macro that has accents with a warning. */
    static String inAscii(String text) {
        StringBuilder ascii = new StringBuilder();
        for (char c : text.toCharArray()) {
            String format = c < 0x80 ? "%c" : Recorder.scriptMode() ? "\\u%04x"
                    : c < 0x100 ? "\\%o" : "\"+fromCharCode(%d)+\"";
            ascii.append(String.format(format, (int) c));
        }
        return ascii.toString();
    }

    /** ImageJ reads a macro file as Latin-1, although editors save it as UTF-8. Other text stays as it is. */
    private static String inUtf8(String value) {
        try {
            ByteBuffer bytes = StandardCharsets.ISO_8859_1.newEncoder().encode(CharBuffer.wrap(value));
            return StandardCharsets.UTF_8.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException readRightly) {
            return value;
        }
    }

    /** Returns the place after the first closing bracket that leaves the brackets in pairs, or else the first. */
    private static int endOfValue(String options, int start, Matcher closing) {
        if (!closing.find(start)) {
            throw new MorulaException("The macro's options lack a ] after " + options.substring(start).trim());
        }
        int first = closing.end();
        do {
            String value = options.substring(start, closing.end());
            if (value.contains("=[")) {
                break;
            }
            if (value.replace("[", "").length() == value.replace("]", "").length()) {
                return closing.end();
            }
        } while (closing.find());
        return first;
    }
}
