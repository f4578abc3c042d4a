package morula.menu;

import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import morula.MorulaException;
import morula.images.OpenImages;

/** One value that a command asks for. Its key names it in macros and in ImageJ's preferences. */
public final class Field {
    enum Kind { TEXT, NUMBER, FILE, FOLDER, FILE_OR_FOLDER, CHOICE, FLAG }

    private static final String ENDING = "(?i)([/\\\\]+|\\.(tiff?|klb|nd2|zarr/?|nii(\\.gz)?|avi|mp4|mov))$";

    final Kind kind;
    final String key;
    final String label;
    List<String> choices = Arrays.asList();
    String value = "";
    String hint = "";
    String heading;
    String preset;
    boolean required;
    boolean besideLast;
    boolean remembered = true;
    Field leader;
    UnaryOperator<String> suggestion;
    String button;
    Runnable action;

    Field(Kind kind, String key, String label) {
        this.kind = kind;
        this.key = key;
        this.label = label;
    }

    public Field required() {
        required = true;
        return this;
    }

    /** A few words after a text field, such as its unit. */
    public Field hint(String words) {
        hint = words;
        return this;
    }

    /** A line of text above this field. */
    public Field under(String line) {
        heading = line;
        return this;
    }

    /** For a value that would silently spoil the next input's result. */
    public Field forgotten() {
        remembered = false;
        return this;
    }

    /** Unless it is null, this replaces the value of last time, and stands for a value that a macro leaves out. */
    public Field preset(String text) {
        preset = text;
        return this;
    }

    /** It is remembered only as long as the input stays the same. */
    public Field of(Field input) {
        return following(input, changed -> "");
    }

    /**
     * A button after the field, which is then only for that button and is not recorded. The work has a thread of its
     * own, and finds the dialog's values in the fields.
     */
    public Field button(String title, Runnable work) {
        button = title;
        action = work;
        return this;
    }

    public Field besideLast() {
        besideLast = true;
        return this;
    }

    /** Whenever the other field is changed in the dialog, this one is filled in from it. */
    public Field following(Field other, UnaryOperator<String> suggest) {
        leader = other;
        suggestion = suggest;
        return this;
    }

    /** A new input gets a new folder beside it, so that the results of the last one are not overwritten. */
    public Field beside(Field input, String suffix) {
        return following(input, path -> {
            String stem = OpenImages.asPath(path.trim()).replaceAll("^\"|\"$", "").replaceAll("[^/\\\\]*\\*.*", "");
            return stem.isEmpty() ? "" : stem.replaceAll(ENDING, "") + suffix;
        });
    }

    /** Null if it was left empty. */
    public String text() {
        return value.isEmpty() ? null : value;
    }

    public boolean flag() {
        return !value.isEmpty();
    }

    /** Null if it was left empty. A decimal comma is as good as a point. */
    public Double number() {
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

    /** Windows's "Copy as path" puts quotes around a path, and a terminal's users write ~ for their home. */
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
