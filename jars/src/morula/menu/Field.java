package morula.menu;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import morula.MorulaException;
import morula.images.OpenImages;
import morula.python.Message;

/** One value that a command asks for. Its key names it in macros and in ImageJ's preferences. */
final class Field {
    enum Kind { TEXT, NUMBER, FILE, FOLDER, FILE_OR_FOLDER, CHOICE, FLAG }

    private static final String ENDING =
            "(?i)([/\\\\]+|\\.(tiff?|klb|nd2|zarr/?|nii(\\.gz)?|avi|mp4|mov|ckpt|h5))$";

    final Kind kind;
    final String key;
    final String label;
    String value = "";
    List<String> choices = Collections.emptyList();
    /** A few words after a text field, such as its unit. */
    String hint = "";
    /** A line of text above the field, or null. */
    String heading;
    /** Unless it is null, this replaces the value of last time, and stands for a value that a macro leaves out. */
    String preset;
    boolean required;
    boolean sameRow;
    boolean remembered = true;
    /** Whenever the leader is changed in the dialog, this field takes the {@link #suggestion} for it. */
    Field leader;
    private String suffix = "";
    /** The label of a button after the field, or null. */
    String button;
    /** What the button does, on a thread of its own. It finds the dialog's values in the fields. */
    Runnable action;

    Field(Kind kind, String key, String label) {
        this.kind = kind;
        this.key = key;
        this.label = label;
    }

    /** Makes a field as python/morula/fiji/forms.py describes it. Its leader is among the earlier fields. */
    Field(Message described, Map<String, Field> earlier) {
        this(Kind.valueOf(described.text("kind")), described.text("key"), described.text("label"));
        if (kind == Kind.CHOICE) {
            offer(described.list("choices").stream().map(String::valueOf).collect(Collectors.toList()));
        }
        hint = described.text("hint");
        heading = described.text("heading");
        required = described.flag("required");
        sameRow = described.flag("same_row");
        remembered = described.flag("remembered");
        leader = earlier.get(described.text("leader"));
        suffix = described.text("suffix");
        button = described.text("button");
    }

    /** Sets the choices. The first is the default. */
    void offer(List<String> words) {
        choices = words;
        value = words.get(0);
    }

    /** Returns the value that goes with a new input: its path with this field's suffix, or else nothing. */
    String suggestion(String input) {
        if (suffix.isEmpty()) {
            return "";
        }
        String stem = OpenImages.asPath(input.trim()).replaceAll("^\"|\"$", "").replaceAll("[^/\\\\]*\\*.*", "");
        return stem.isEmpty() ? "" : stem.replaceAll(ENDING, "") + suffix;
    }

    /** Returns null if the field is empty. */
    String text() {
        return value.isEmpty() ? null : value;
    }

    boolean flag() {
        return !value.isEmpty();
    }

    /** Returns null if the field is empty. A decimal comma is as good as a point. */
    private Double number() {
        if (!value.matches("([0-9]*[.,]?[0-9]+)?")) {
            throw new MorulaException("\"" + value + "\" is not a number. Correct \"" + label + "\" (" + key + ").");
        }
        return value.isEmpty() ? null : Double.valueOf(value.replace(',', '.'));
    }

    Object content() {
        if (kind == Kind.FLAG) {
            return flag();
        }
        return kind == Kind.NUMBER ? number() : text();
    }

    /** Sets the value. Windows's "Copy as path" adds quotes, and a terminal's users write ~ for their home. */
    void set(String text) {
        value = text.trim().replaceAll("^\"([^\"]*)\"$", "$1");
        value = value.startsWith("~/") ? System.getProperty("user.home") + value.substring(1) : value;
    }

    void check() {
        if (required && value.isEmpty()) {
            throw new MorulaException("\"" + label + "\" is empty. Fill it in; in a macro, write " + key + "=[...].");
        }
        if (kind == Kind.CHOICE && !choices.contains(value)) {
            throw new MorulaException("There is no " + key + " " + value + ". Choose from " + choices + ".");
        }
    }
}
