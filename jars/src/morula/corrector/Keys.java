package morula.corrector;

import ij.IJ;
import ij.gui.GenericDialog;
import java.awt.Color;
import java.awt.Component;
import java.awt.KeyEventDispatcher;
import java.awt.TextField;
import java.awt.event.KeyEvent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import javax.swing.SwingUtilities;
import morula.Manual;
import morula.python.Message;

/** The commands and their keys, which work wherever in the window the focus is. Python lists those that edit. */
final class Keys implements KeyEventDispatcher {
    private static final String MOVE = "Move";
    private static final String VIEW = "View";
    private static final String CHANNEL = "Channel";
    private static final String COLOUR = "Colour by";
    private static final String IMAGEJ = "ImageJ";
    /** The command whose page of the manual describes this window. */
    private static final String PAGE = "Correct";
    private static final int LEAP = 10;
    private static final Map<Integer, String> NAMES = new HashMap<>();

    static {
        int[] codes = {KeyEvent.VK_LEFT, KeyEvent.VK_RIGHT, KeyEvent.VK_UP, KeyEvent.VK_DOWN, KeyEvent.VK_DELETE,
            KeyEvent.VK_BACK_SPACE, KeyEvent.VK_ESCAPE, KeyEvent.VK_TAB, KeyEvent.VK_SPACE, KeyEvent.VK_ENTER,
            KeyEvent.VK_F1};
        String[] names = {"←", "→", "↑", "↓", "Delete", "Backspace", "Esc", "Tab", "Space", "Enter", "F1"};
        for (int i = 0; i < codes.length; i++) {
            NAMES.put(codes[i], names[i]);
        }
    }

    private final List<Row> rows = new ArrayList<>();
    private final Map<String, Runnable> actions = new HashMap<>();
    private final Map<String, String> answers = new HashMap<>();
    private final Set<Object> common = new HashSet<>(Arrays.asList(MOVE));
    private final Workbench bench;

    /** `first` has the commands, and for a lineage the `common` groups, which do not fold. */
    Keys(Workbench bench, Message first) {
        this.bench = bench;
        first.messages("commands").forEach(this::addCommand);
        Viewpoint view = bench.view;
        boolean flat = bench.frames.isFlat();
        String move = flat ? VIEW : MOVE;
        String axis = flat ? bench.frames.plane : "Frame";
        pair(move, "←", "→", axis + " (Shift: 10)", step -> view.toFrame(view.index + step));
        if (flat) {
            actions.put("↑", actions.get("←"));
            actions.put("↓", actions.get("→"));
            add(VIEW, "Space", "Play or stop", view::togglePlaying);
        } else {
            pair(move, "↑", "↓", "Slice (or wheel)", step -> view.toSlice(view.z + step));
        }
        pair(move, "-", "+", "Zoom (drag pans)", step -> bench.window.image.zoom(step));
        actions.put("=", actions.get("+"));
        actions.put("Shift+←", () -> view.toFrame(view.index - LEAP));
        actions.put("Shift+→", () -> view.toFrame(view.index + LEAP));
        add(move, "W", flat ? "Whole image" : "Whole embryo", bench::showEmbryo);
        add(move, "F1", Manual.HELP, () -> Manual.open(PAGE));
        if (bench.legend != null) {
            add(VIEW, "H", "Hide outlines", view::toggleOutlines);
        }
        add(VIEW, "G", "Smooth the noise", view::toggleBlur);
        add(VIEW, "V", "Auto contrast", view::autoContrast);
        if (!flat) {
            common.addAll(first.list("common"));
            addViewCommands();
            addRoiCommands();
        }
    }

    /** Group by group, the common ones first. The colourings come and go with the tags. */
    List<Row> rows() {
        Map<String, List<Row>> groups = new LinkedHashMap<>();
        List<Row> all = new ArrayList<>(rows);
        all.addAll(colourings());
        all.sort(Comparator.comparing(row -> folds(row.group)));
        all.forEach(row -> groups.computeIfAbsent(row.group, group -> new ArrayList<>()).add(row));
        return groups.values().stream().flatMap(List::stream).collect(Collectors.toList());
    }

    boolean folds(String group) {
        return !bench.frames.isFlat() && !common.contains(group);
    }

    @Override
    public boolean dispatchKeyEvent(KeyEvent event) {
        Component source = event.getComponent();
        if (source != bench.window && (source == null || SwingUtilities.getWindowAncestor(source) != bench.window)) {
            return false;
        }
        String name = name(event);
        Runnable action = actions.get(name);
        if (event.getID() == KeyEvent.KEY_PRESSED && action != null) {
            action.run();
        } else if (event.getID() == KeyEvent.KEY_PRESSED && name.startsWith("Ctrl+") && IJ.getInstance() != null) {
            // ImageJ's shortcuts work with Ctrl only: a stray letter must not start one of its commands.
            IJ.getInstance().keyPressed(event);
        } else if (event.getID() == KeyEvent.KEY_RELEASED) {
            IJ.setKeyUp(event.getKeyCode());
        }
        event.consume();
        return true;
    }

    /** Signs and digits go by their character, so that they work on any keyboard. The Command key counts as Ctrl. */
    private static String name(KeyEvent event) {
        if ("[],.+-=0123456789".indexOf(event.getKeyChar()) >= 0) {
            return String.valueOf(event.getKeyChar());
        }
        int code = event.getKeyCode();
        boolean digit = code >= KeyEvent.VK_0 && code <= KeyEvent.VK_9;
        boolean letter = code >= KeyEvent.VK_A && code <= KeyEvent.VK_Z;
        String key = digit || letter ? String.valueOf((char) code) : NAMES.get(code);
        String held = (event.isControlDown() || event.isMetaDown() ? "Ctrl+" : "") + (event.isAltDown() ? "Alt+" : "");
        return key == null ? "" : held + (event.isShiftDown() ? "Shift+" : "") + key;
    }

    private void addCommand(Message command) {
        String name = command.text("name");
        Runnable action = () -> {
            boolean lacksNucleus = command.flag("on_selected") && (bench.selected == null || bench.selected.label == 0);
            if (command.text("question").isEmpty() || (lacksNucleus && !bench.isBusy())) {
                bench.press(name);
            } else {
                ask(command);
            }
        };
        List<?> keys = command.list("keys");
        keys.stream().skip(1).forEach(key -> actions.put((String) key, action));
        Row row = add(command.text("group"), (String) keys.get(0), command.text("title"), action);
        row.colour = command.has("colour") ? new Color(command.integer("colour")) : null;
        row.isOn = () -> name.equals(bench.waiting()) || name.equals(bench.state.text("chosen"));
        if (name.equals("eraser")) {
            pair(command.text("group"), "[", "]", "Brush size", step -> bench.window.image.mouse.resizeBrush(step));
        }
    }

    /** For a command that needs a word. The last answer to its question is offered again. */
    private void ask(Message command) {
        String question = command.text("question");
        GenericDialog dialog = new GenericDialog(command.text("title").replace("...", ""), bench.window);
        dialog.addStringField(question, answers.getOrDefault(question, ""), 24);
        Manual.addButton(dialog, PAGE);
        dialog.showDialog();
        if (dialog.wasOKed()) {
            answers.put(question, ((TextField) dialog.getStringFields().get(0)).getText());
            bench.send(Workbench.action("answer").with("name", command.text("name"))
                    .with("text", answers.get(question)));
        }
    }

    private void addViewCommands() {
        Viewpoint view = bench.view;
        Channels channels = view.channels;
        add(MOVE, "Z", "Project all slices", view::toggleProjection).isOn = () -> view.projected;
        add(VIEW, "Shift+H", "Names for labels", view::toggleNames).isOn = () -> view.names;
        add(VIEW, "Shift+W", "Large embryo view", () -> bench.window.right.toggleAlone(bench.window.right.embryo));
        add(VIEW, "Shift+L", "Large lineage tree", () -> bench.window.right.toggleAlone(bench.window.right.tree));
        if (channels.choices() > 1) {
            add(CHANNEL, "Q", "The next of these", () -> view.toChannel((channels.chosen + 1) % channels.choices()));
            for (int choice = 0; choice < channels.choices(); choice++) {
                int own = choice;
                add(CHANNEL, "", channels.title(own), () -> view.toChannel(own)).isOn = () -> channels.chosen == own;
            }
            pair(CHANNEL, ",", ".", "Signal's brightness", step -> {
                channels.brighten(step);
                bench.window.repaintAll();
            });
        }
        add(COLOUR, "Shift+Q", "The next of these", () -> bench.send(Workbench.action("colour").with("by", null)));
    }

    private List<Row> colourings() {
        List<Row> choices = new ArrayList<>();
        for (Object by : bench.frames.isFlat() ? Arrays.asList() : bench.state.list("colourings")) {
            Row row = new Row(COLOUR, "", (String) by, () -> bench.send(Workbench.action("colour").with("by", by)));
            row.isOn = () -> by.equals(bench.state.text("colouring"));
            choices.add(row);
        }
        return choices;
    }

    private void addRoiCommands() {
        RoiExchange rois = new RoiExchange(bench);
        add(IMAGEJ, "J", "Use ImageJ's tools", () -> {
            bench.window.image.lendToImageJ(!bench.window.image.mouse.lent);
            bench.window.repaintAll();
        });
        add(IMAGEJ, "T", "To ROI Manager", rois::toManager);
        add(IMAGEJ, "Shift+T", "From ROI Manager", rois::fromManager);
        add(IMAGEJ, "Shift+I", "Import ROI files...", rois::fromFiles);
    }

    private Row add(String group, String key, String title, Runnable action) {
        if (!key.isEmpty()) {
            actions.put(key, action);
        }
        rows.add(new Row(group, key, title, action));
        return rows.get(rows.size() - 1);
    }

    private void pair(String group, String less, String more, String title, java.util.function.IntConsumer action) {
        actions.put(less, () -> action.accept(-1));
        actions.put(more, () -> action.accept(1));
        rows.add(new Row(group, String.join("  ", Arrays.asList(less, more)), title, actions.get(more)));
    }

    /** A line of the list in the window. */
    static final class Row {
        final String group;
        final String key;
        final String title;
        final Runnable action;
        /** Of the class or stage that it chooses; else null. */
        Color colour;
        BooleanSupplier isOn = () -> false;

        Row(String group, String key, String title, Runnable action) {
            this.group = group;
            this.key = IJ.isMacOSX() ? key.replace("Ctrl", "Cmd") : key;
            this.title = title;
            this.action = action;
        }
    }
}
