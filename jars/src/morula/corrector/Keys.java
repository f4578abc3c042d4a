package morula.corrector;

import ij.IJ;
import java.awt.Color;
import java.awt.Component;
import java.awt.KeyEventDispatcher;
import java.awt.event.KeyEvent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.swing.SwingUtilities;
import morula.python.Message;

/** The commands and their keys, which work wherever in the window the focus is. Python lists those that edit. */
final class Keys implements KeyEventDispatcher {
    private static final String VIEW = "View";
    private static final String IMAGEJ = "ImageJ";
    private static final int LEAP = 10;
    private static final Map<Integer, String> NAMES = new HashMap<>();

    static {
        int[] codes = {KeyEvent.VK_LEFT, KeyEvent.VK_RIGHT, KeyEvent.VK_UP, KeyEvent.VK_DOWN, KeyEvent.VK_DELETE,
            KeyEvent.VK_BACK_SPACE, KeyEvent.VK_ESCAPE, KeyEvent.VK_TAB, KeyEvent.VK_SPACE, KeyEvent.VK_ENTER};
        String[] names = {"←", "→", "↑", "↓", "Delete", "Backspace", "Esc", "Tab", "Space", "Enter"};
        for (int i = 0; i < codes.length; i++) {
            NAMES.put(codes[i], names[i]);
        }
    }

    final List<Row> rows = new ArrayList<>();
    private final Map<String, Runnable> actions = new HashMap<>();
    private final Workbench bench;

    Keys(Workbench bench, List<Message> commands) {
        this.bench = bench;
        for (Message command : commands) {
            String name = command.text("name");
            Runnable action = () -> bench.press(name);
            command.list("keys").stream().filter(key -> !"".equals(key))
                    .forEach(key -> actions.put((String) key, action));
            rows.add(new Row(command.text("group"), name, (String) command.list("keys").get(0), command.text("title"),
                    action));
            rows.get(rows.size() - 1).colour = command.has("colour") ? new Color(command.integer("colour")) : null;
            if (name.equals("eraser")) {
                pair(command.text("group"), "[", "]", "Brush size", step -> bench.window.image.mouse.resizeBrush(step));
            }
        }
        Viewpoint view = bench.view;
        boolean flat = bench.frames.isFlat();
        String axis = flat ? bench.frames.plane : "Frame";
        pair(VIEW, "←", "→", axis + " (Shift: 10)", step -> view.toFrame(view.index + step));
        if (flat) {
            actions.put("↑", actions.get("←"));
            actions.put("↓", actions.get("→"));
            add(VIEW, "Space", "Play or stop", view::togglePlaying);
        } else {
            pair(VIEW, "↑", "↓", "Slice (or wheel)", step -> view.toSlice(view.z + step));
        }
        pair(VIEW, "-", "+", "Zoom (drag pans)", step -> bench.window.image.zoom(step));
        actions.put("=", actions.get("+"));
        actions.put("Shift+←", () -> view.toFrame(view.index - LEAP));
        actions.put("Shift+→", () -> view.toFrame(view.index + LEAP));
        add(VIEW, "W", flat ? "Whole image" : "Whole embryo", bench::showEmbryo);
        if (bench.legend != null) {
            add(VIEW, "H", "Hide outlines", view::toggleOutlines);
        }
        add(VIEW, "G", "Smooth the noise", view::toggleBlur);
        add(VIEW, "V", "Auto contrast", view::autoContrast);
        if (!flat) {
            addRoiCommands();
        }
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
        if ("[]+-=0123456789".indexOf(event.getKeyChar()) >= 0) {
            return String.valueOf(event.getKeyChar());
        }
        int code = event.getKeyCode();
        boolean digit = code >= KeyEvent.VK_0 && code <= KeyEvent.VK_9;
        boolean letter = code >= KeyEvent.VK_A && code <= KeyEvent.VK_Z;
        String key = digit || letter ? String.valueOf((char) code) : NAMES.get(code);
        String held = (event.isControlDown() || event.isMetaDown() ? "Ctrl+" : "") + (event.isAltDown() ? "Alt+" : "");
        return key == null ? "" : held + (event.isShiftDown() ? "Shift+" : "") + key;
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

    private void add(String group, String key, String title, Runnable action) {
        actions.put(key, action);
        rows.add(new Row(group, title, key, title, action));
    }

    private void pair(String group, String less, String more, String title, java.util.function.IntConsumer action) {
        actions.put(less, () -> action.accept(-1));
        actions.put(more, () -> action.accept(1));
        rows.add(new Row(group, title, String.join("  ", Arrays.asList(less, more)), title, actions.get(more)));
    }

    /** A line of the list in the window. */
    static final class Row {
        final String group;
        final String name;
        final String key;
        final String title;
        final Runnable action;
        /** Of the class or stage that it chooses; else null. */
        Color colour;

        Row(String group, String name, String key, String title, Runnable action) {
            this.group = group;
            this.name = name;
            this.key = IJ.isMacOSX() ? key.replace("Ctrl", "Cmd") : key;
            this.title = title;
            this.action = action;
        }
    }
}
