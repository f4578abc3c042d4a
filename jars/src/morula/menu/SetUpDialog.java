package morula.menu;

import java.awt.Component;
import java.awt.EventQueue;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import javax.swing.Box;
import javax.swing.JButton;
import javax.swing.JCheckBox;
import javax.swing.JLabel;
import javax.swing.JOptionPane;
import javax.swing.JTextField;
import morula.Errors;
import morula.Manual;
import morula.setup.OwnPython;
import morula.setup.Site;

/**
 * This dialog says what a set-up will download, and lets a person choose extras and mirrors. It is Swing's, because one
 * of ImageJ's would answer itself inside a macro, and would be recorded.
 */
final class SetUpDialog {
    private static final int GAP = 10;
    private static final int ADDRESS_COLUMNS = 40;

    private final OwnPython python;
    private final Map<String, JCheckBox> boxes = new LinkedHashMap<>();
    private final JLabel download = new JLabel();
    private final Box lines = Box.createVerticalBox();

    private SetUpDialog(OwnPython python, String reason, Collection<String> wanted) {
        this.python = python;
        addText(lines, reason);
        for (String extra : python.extras()) {
            JCheckBox box = new JCheckBox("Add the extra for " + SetUp.purpose(extra), wanted.contains(extra));
            box.setEnabled(!python.isComplete(Collections.singleton(extra)));
            box.addItemListener(event -> showSize());
            boxes.put(extra, box);
            lines.add(box);
        }
        lines.add(Box.createVerticalStrut(GAP));
        lines.add(download);
        addText(lines, "It goes into " + OwnPython.folder() + ". No other Python on this computer is touched.");
        JButton mirrors = new JButton("Mirrors...");
        mirrors.addActionListener(event -> askMirrors());
        lines.add(mirrors);
        showSize();
    }

    /** Returns the extras that were ticked, or null for Cancel. */
    static List<String> ask(OwnPython python, String reason, Collection<String> wanted) {
        return onScreen(() -> {
            SetUpDialog dialog = new SetUpDialog(python, reason, wanted);
            return confirm(SetUp.TITLE, dialog.lines, "Set up") ? dialog.ticked() : null;
        });
    }

    static boolean ask(String title, String question, String yes) {
        return onScreen(() -> confirm(title, addText(Box.createVerticalBox(), question), yes));
    }

    private List<String> ticked() {
        return boxes.keySet().stream().filter(extra -> boxes.get(extra).isSelected()).collect(Collectors.toList());
    }

    private void showSize() {
        download.setText(python.isComplete(ticked()) ? "There is nothing to download."
                : String.format("This downloads %,d MB, and takes about %.1f GB on the disk.",
                        (long) Math.ceil(python.downloadSize(ticked()) / 1e6), python.diskSize(ticked()) / 1e9));
    }

    private void askMirrors() {
        Box fields = addText(Box.createVerticalBox(), "Leave these empty, unless your institute has mirrors. "
                + "A proxy is set under Edit > Options > Proxy Settings.");
        Map<Site, JTextField> addresses = new EnumMap<>(Site.class);
        for (Site site : Site.values()) {
            JTextField address = new JTextField(site.chosen(), ADDRESS_COLUMNS);
            address.setAlignmentX(Component.LEFT_ALIGNMENT);
            addresses.put(site, address);
            fields.add(new JLabel("For " + site.title + ", in place of " + site.usual));
            fields.add(address);
            fields.add(Box.createVerticalStrut(GAP));
        }
        if (confirm("Mirrors", fields, "OK")) {
            addresses.forEach((site, address) -> site.choose(address.getText()));
        }
    }

    private static Box addText(Box box, String text) {
        for (String line : Errors.wrap(text).split("\n")) {
            JLabel label = new JLabel();
            label.putClientProperty("html.disable", true); // The text may hold a user's path.
            label.setText(line);
            box.add(label);
        }
        box.add(Box.createVerticalStrut(GAP));
        return box;
    }

    private static boolean confirm(String title, Box content, String yes) {
        JButton help = new JButton(Manual.HELP);
        help.addActionListener(event -> Manual.open(SetUp.TITLE));
        Object[] buttons = {yes, "Cancel", help};
        return JOptionPane.showOptionDialog(null, content, title, JOptionPane.OK_CANCEL_OPTION,
                JOptionPane.PLAIN_MESSAGE, null, buttons, yes) == 0;
    }

    private static <T> T onScreen(Callable<T> question) {
        FutureTask<T> answer = new FutureTask<>(question);
        EventQueue.invokeLater(answer);
        try {
            return answer.get();
        } catch (InterruptedException | ExecutionException error) {
            throw new IllegalStateException(error);
        }
    }
}
