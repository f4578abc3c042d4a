package morula.menu;

import ij.IJ;
import ij.Prefs;
import ij.plugin.frame.Recorder;
import java.awt.GraphicsEnvironment;
import java.util.LinkedHashMap;
import java.util.Map;
import morula.Commands;
import morula.Errors;
import morula.MorulaException;
import morula.python.Message;

/**
 * What a command asks for. A person gets a dialog with the values of last time. A macro gets no dialog and none of
 * those values, so that it does the same on every computer, with or without a screen.
 */
public final class Form {
    private static final String PREFERENCES = "morula.";
    /** The key of a results folder, where the workflow's next command and Correct start. */
    static final String RESULTS = "results";
    /** An empty field means the same model, except that a folder keeps the one it has. */
    private static final String BUNDLED = "bundled";

    final String title;
    /** The title of the menu's command that this form belongs to. */
    final String command;
    /** The title of the command that is offered afterwards, or an empty text. */
    final String next;
    private final String workflow;
    private final Map<String, Field> fields = new LinkedHashMap<>();
    private final String options;

    /** Makes a form with no fields, for a macro's options; or with null, for a person. */
    Form(String title, String command, String options) {
        Message described = Commands.dialog(command);
        this.title = title;
        this.command = command;
        this.options = options;
        next = described.text("then");
        workflow = described.text("workflow");
    }

    /** Returns a command's form, with the fields that python/morula/commands describes. */
    static Form described(String command, String options) {
        Form form = new Form(command, command, options);
        for (Message box : Commands.dialog(command).messages("fields")) {
            Field field = new Field(box, form.fields);
            if (form.isDialog() && !box.text("proposal").isEmpty()) {
                field.set(box.text("proposal"));
            }
            if (form.isDialog() || field.button == null) {
                form.add(field);
            }
        }
        return form;
    }

    Field add(Field field) {
        fields.put(field.key, field);
        return field;
    }

    Field field(String key) {
        return fields.get(key);
    }

    /** Returns a field's value, or null if it is empty. */
    public String text(String key) {
        return field(key).text();
    }

    /** Returns whether a person, and not a macro, gives the values. */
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

    /** Returns the request for python/morula/fiji/menu.py, with the values that the fields have now. */
    Message request() {
        Map<String, Object> values = new LinkedHashMap<>();
        fields.forEach((key, field) -> values.put(key, field.content()));
        return new Message().with("dialog", command).with("values", values).with("is_macro", !isDialog());
    }

    /** Writes a line into ImageJ's Log window, or prints it. */
    public static void log(String text) {
        IJ.log("Morula: " + text);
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
        if (!new FormDialog(title, command, fields.values()).ask()) {
            throw Errors.stop();
        }
        fields.values().forEach(field -> Answers.keep(title, field));
        // A remembered "bundled" would segment anew every older folder that is run after this one.
        fields.forEach((key, field) -> remember(workflow, key, field.value.equals(BUNDLED) ? "" : field.value));
        if (fields.containsKey(RESULTS)) {
            remember(Correct.WORKFLOW, RESULTS, fields.get(RESULTS).value);
        }
    }

    /** The fields that follow this one change as if a person had typed it. */
    private void change(Field field, String value) {
        field.value = value;
        fields.values().stream().filter(other -> other.leader == field)
                .forEach(other -> change(other, other.suggestion(value)));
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
