package morula.menu;

import ij.gui.GenericDialog;
import ij.gui.NonBlockingGenericDialog;
import ij.io.DirectoryChooser;
import ij.io.OpenDialog;
import java.awt.Button;
import java.awt.Checkbox;
import java.awt.Choice;
import java.awt.FlowLayout;
import java.awt.Font;
import java.awt.GridBagLayout;
import java.awt.Label;
import java.awt.Panel;
import java.awt.TextField;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Vector;
import java.util.function.Consumer;
import java.util.function.Supplier;
import morula.Manual;

/** A form as an ordinary ImageJ dialog. It leaves Fiji usable, so that one can look up a voxel size meanwhile. */
final class FormDialog {
    private static final int PATH_COLUMNS = 48;
    private static final int TEXT_COLUMNS = 10;
    private static final int GAP = 6;
    private static final int CHECKBOX_INDENT = 100;

    private final GenericDialog dialog;
    private final Map<Field, Supplier<String>> readers = new LinkedHashMap<>();
    private final Map<Field, TextField> boxes = new LinkedHashMap<>();
    private Panel row;

    FormDialog(String title, String command, Collection<Field> fields) {
        dialog = new NonBlockingGenericDialog(title);
        fields.forEach(this::add);
        Manual.addButton(dialog, command);
    }

    /** Shows the dialog, and returns false for Cancel. */
    boolean ask() {
        dialog.showDialog();
        read();
        return !dialog.wasCanceled();
    }

    private void read() {
        readers.forEach((field, reader) -> field.set(reader.get()));
    }

    private void add(Field field) {
        if (field.heading != null) {
            dialog.setInsets(readers.isEmpty() ? 0 : 2 * GAP, 0, GAP);
            dialog.addMessage(field.heading, new Font(Font.SANS_SERIF, Font.BOLD, dialog.getFont().getSize()));
        }
        if (field.kind == Field.Kind.FLAG) {
            dialog.setInsets(GAP, CHECKBOX_INDENT, 0);
            dialog.addCheckbox(field.label, field.flag());
            Checkbox box = (Checkbox) last(dialog.getCheckboxes());
            readers.put(field, () -> box.getState() ? "true" : "");
            follow(field, value -> box.setState(!value.isEmpty()));
        } else if (field.kind == Field.Kind.CHOICE) {
            dialog.addChoice(field.label, field.choices.toArray(new String[0]), field.value);
            readers.put(field, ((Choice) last(dialog.getChoices()))::getSelectedItem);
        } else {
            addText(field);
        }
    }

    private void addText(Field field) {
        boolean isPath = field.kind != Field.Kind.TEXT && field.kind != Field.Kind.NUMBER;
        int columns = isPath ? PATH_COLUMNS / (field.sameRow ? 2 : 1) : TEXT_COLUMNS;
        // ImageJ's own field, which takes dropped files, is moved into a row that has room for more.
        dialog.addStringField(field.label, field.value, columns);
        TextField box = (TextField) last(dialog.getStringFields());
        if (field.sameRow) {
            row.add(dialog.getLabel());
        } else {
            row = new Panel(new FlowLayout(FlowLayout.LEFT, GAP, 0));
            dialog.add(row, ((GridBagLayout) dialog.getLayout()).getConstraints(box));
        }
        row.add(box);
        if (isPath && field.kind != Field.Kind.FILE) {
            addButton("Folder...", box, () -> new DirectoryChooser(field.label).getDirectory());
        }
        if (isPath && field.kind != Field.Kind.FOLDER) {
            addButton("File...", box, () -> new OpenDialog(field.label).getPath());
        }
        if (field.button != null) {
            Button button = new Button(field.button);
            button.addActionListener(event -> {
                read();
                new Thread(field.action, "Morula: " + field.button).start();
            });
            row.add(button);
        }
        if (!field.hint.isEmpty()) {
            row.add(new Label(field.hint));
        }
        follow(field, box::setText);
        boxes.put(field, box);
        readers.put(field, box::getText);
    }

    private void addButton(String label, TextField box, Supplier<String> chooser) {
        Button button = new Button(label);
        button.addActionListener(event -> {
            String path = chooser.get();
            if (path != null) {
                box.setText(path);
                box.setCaretPosition(path.length());
            }
        });
        row.add(button);
    }

    private void follow(Field field, Consumer<String> setter) {
        if (field.leader == null) {
            return;
        }
        TextField leader = boxes.get(field.leader);
        String[] seen = {leader.getText()}; // Showing the dialog also counts as a change of text.
        leader.addTextListener(event -> {
            if (!leader.getText().equals(seen[0])) {
                seen[0] = leader.getText();
                setter.accept(field.suggestion(seen[0]));
            }
        });
    }

    private static Object last(Vector<?> widgets) {
        return widgets.lastElement();
    }
}
