package morula.menu;

import ij.IJ;
import ij.Macro;
import ij.Prefs;
import ij.plugin.frame.Recorder;
import java.awt.GraphicsEnvironment;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import morula.Errors;
import morula.MorulaException;
import morula.python.Message;

/**
 * What a command asks for. A person gets a dialog with the values of last time. A macro gets no dialog and none of
 * those values, so that it does the same on every computer, with or without a screen.
 */
public final class Form {
    private static final String PREFERENCES = "morula.";
    private static final int GROUPS = 4;
    static final String RESULTS = "results";

    final String title;
    final String workflow;
    private final Map<String, Field> fields = new LinkedHashMap<>();
    private final String options;

    public Form(String title) {
        this(title, "");
    }

    /** Forms of one workflow share their remembered values, so that each starts where the last one ended. */
    public Form(String title, String workflow) {
        this(title, workflow, Macro.getOptions());
    }

    /** With a macro's options; or with null, for a person. */
    Form(String title, String workflow, String options) {
        this.options = options;
        this.title = title;
        this.workflow = workflow;
    }

    public Field text(String key, String label) {
        return add(Field.Kind.TEXT, key, label);
    }

    public Field folder(String key, String label) {
        return add(Field.Kind.FOLDER, key, label);
    }

    public Field fileOrFolder(String key, String label) {
        return add(Field.Kind.FILE_OR_FOLDER, key, label);
    }

    public Field file(String key, String label) {
        return add(Field.Kind.FILE, key, label);
    }

    public Field number(String key, String label) {
        return add(Field.Kind.NUMBER, key, label);
    }

    /** Three fields in a row; this is the first. */
    public Field voxelSize() {
        Field z = number("voxel_z", "Voxel size z").forgotten();
        number("voxel_y", "y").forgotten().besideLast();
        number("voxel_x", "x").forgotten().besideLast().hint("µm");
        return z;
    }

    /** The fields that every training has. `start` says what it starts from. */
    public void training(String start) {
        folder("model", "Save the model in").required().under("The model");
        folder("start_from", "Start from").hint(start);
        number("steps", "Steps").hint("empty for the usual number");
    }

    /** Pairs of fields: a group's name, and a part of the names of its `members`, which lie in `source`. */
    public void groups(Field source, String members) {
        for (int n = 1; n <= GROUPS; n++) {
            Field name = text("group" + n, "Group " + n).of(source);
            name.under(n == 1 ? "Groups to compare, if any: a name, then which " + members + " belong to it" : null);
            text("names" + n, "names contain").besideLast().of(source).hint(n == 1 ? "such as wt" : "");
        }
    }

    /** The next command of the workflow, and Correct, start at the folder that the last one worked on. */
    public Field results() {
        return folder(RESULTS, "Results folder").required();
    }

    public Field flag(String key, String label) {
        return add(Field.Kind.FLAG, key, label);
    }

    /** The first choice is the default. */
    public Field choice(String key, String label, String... choices) {
        Field field = add(Field.Kind.CHOICE, key, label);
        field.choices = Arrays.asList(choices);
        field.value = choices[0];
        return field;
    }

    /** Whether a person, and not a macro, gives the values. */
    public boolean isDialog() {
        return options == null;
    }

    /** Gives the fields their values. Cancel ends the command. */
    public void fill() {
        if (!isDialog()) {
            fields.values().stream().filter(field -> field.preset != null).forEach(field -> field.value = field.preset);
            MacroOptions.read(options, fields);
        } else if (GraphicsEnvironment.isHeadless()) {
            throw new MorulaException(title + " needs its options, as there is no screen: " + fields.keySet() + ".");
        } else {
            ask();
        }
        fields.values().forEach(Field::check);
        if (Recorder.record && Recorder.getCommand() != null) {
            record();
        }
    }

    /** Fills the form, and gives each value under its key; an empty one is null. Messages use the `titles`. */
    public Message request(String job) {
        fill();
        Message request = new Message().with("do", job);
        fields.forEach((key, field) -> request.with(key, field.content()));
        Map<String, String> titles = new LinkedHashMap<>();
        fields.forEach((key, field) -> titles.put(key, field.label));
        return request.with("titles", titles);
    }

    /** Writes a line into ImageJ's Log window, or prints it. */
    public static void log(String text) {
        IJ.log("Morula: " + text);
    }

    private Field add(Field.Kind kind, String key, String label) {
        fields.put(key, new Field(kind, key, label));
        return fields.get(key);
    }

    /** Sets what a workflow's dialogs start with. */
    static void remember(String workflow, String key, String value) {
        Prefs.set(preference(workflow, key), value);
    }

    private static String preference(String workflow, String key) {
        return PREFERENCES + (workflow.isEmpty() ? "" : workflow + ".") + key;
    }

    private void ask() {
        fields.values().stream().filter(field -> field.remembered)
                .forEach(field -> field.value = Prefs.get(preference(workflow, field.key), field.value));
        fields.values().stream().filter(field -> field.preset != null && !field.preset.equals(field.value))
                .forEach(field -> change(field, field.preset));
        fields.values().forEach(field -> Answers.restore(title, field));
        if (!new FormDialog(title, fields.values()).ask()) {
            throw Errors.stop();
        }
        fields.values().forEach(field -> Answers.keep(title, field));
        fields.forEach((key, field) -> remember(workflow, key, field.value));
        if (fields.containsKey(RESULTS)) {
            remember(Correct.WORKFLOW, RESULTS, fields.get(RESULTS).value);
        }
    }

    /** The fields that follow this one change as if a person had typed it. */
    private void change(Field field, String value) {
        field.value = value;
        fields.values().stream().filter(other -> other.leader == field)
                .forEach(other -> change(other, other.suggestion.apply(value)));
    }

    private void record() {
        Recorder.resetCommandOptions(); // The file choosers have recorded themselves.
        for (Field field : fields.values()) {
            if (field.kind == Field.Kind.FLAG && field.flag()) {
                Recorder.recordOption(field.key);
            } else if (field.text() != null && field.button == null) {
                String text = MacroOptions.inAscii(Recorder.fixString(field.value));
                // The recorder adds brackets only around a space.
                Recorder.recordOption(field.key, text.matches("[\\w.,]+|.* .*") ? text : "[" + text + "]");
            }
        }
        Recorder.saveCommand(); // Now, because other commands may be recorded before this one ends.
    }
}
