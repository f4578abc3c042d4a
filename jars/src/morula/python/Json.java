package morula.python;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** JSON as Python's json module writes it. Plain ImageJ has no library for it. Every number is read as a Double. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    static Object read(String text) {
        return new Json(text).value();
    }

    /** Writes null, text, numbers, booleans, maps, lists and arrays, in ASCII. */
    static String write(Object value) {
        if (value == null || value instanceof Number || value instanceof Boolean) {
            return String.valueOf(value);
        }
        if (value instanceof Map) {
            StringJoiner fields = new StringJoiner(",", "{", "}");
            ((Map<?, ?>) value).forEach((key, field) -> fields.add(quote(key.toString()) + ":" + write(field)));
            return fields.toString();
        }
        StringJoiner items = new StringJoiner(",", "[", "]");
        if (value instanceof Iterable) {
            ((Iterable<?>) value).forEach(item -> items.add(write(item)));
        } else if (value.getClass().isArray()) {
            for (int i = 0; i < java.lang.reflect.Array.getLength(value); i++) {
                items.add(write(java.lang.reflect.Array.get(value, i)));
            }
        } else {
            return quote(value.toString());
        }
        return items.toString();
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            boolean plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
            quoted.append(plain ? String.valueOf(c) : String.format("\\u%04x", (int) c));
        }
        return quoted.append('"').toString();
    }

    private Object value() {
        if (take('{')) {
            Map<String, Object> fields = new LinkedHashMap<>();
            while (!take('}')) {
                take(',');
                String key = (String) value();
                take(':');
                fields.put(key, value());
            }
            return fields;
        }
        if (take('[')) {
            List<Object> items = new ArrayList<>();
            while (!take(']')) {
                take(',');
                items.add(value());
            }
            return items;
        }
        return take('"') ? string() : word();
    }

    private boolean take(char expected) {
        while (text.charAt(at) == ' ') {
            at++;
        }
        boolean found = text.charAt(at) == expected;
        at += found ? 1 : 0;
        return found;
    }

    private String string() {
        StringBuilder string = new StringBuilder();
        for (char c = text.charAt(at++); c != '"'; c = text.charAt(at++)) {
            if (c != '\\') {
                string.append(c);
            } else if (text.charAt(at) == 'u') {
                string.append((char) Integer.parseInt(text.substring(at + 1, at + 5), 16));
                at += 5;
            } else {
                string.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++))));
            }
        }
        return string.toString();
    }

    private Object word() {
        int start = at;
        while (at < text.length() && ",]} ".indexOf(text.charAt(at)) < 0) {
            at++;
        }
        String word = text.substring(start, at);
        if (word.equals("true") || word.equals("false")) {
            return Boolean.valueOf(word);
        }
        return word.equals("null") ? null : Double.valueOf(word);
    }
}
