package morula.menu;

import ij.IJ;
import java.awt.BorderLayout;
import java.awt.Color;
import java.awt.Component;
import java.awt.Dimension;
import java.awt.EventQueue;
import java.awt.event.WindowAdapter;
import java.awt.event.WindowEvent;
import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.JDialog;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JProgressBar;
import javax.swing.JTextArea;
import morula.Errors;
import morula.python.Message;

/** A bar, the time left, Cancel, and the latest frame. Fiji stays usable beside it. Any thread may call it. */
final class ProgressWindow implements AutoCloseable {
    private static final Dimension BAR = new Dimension(420, 22);
    private static final Color WARNING = new Color(0xb34700);
    private static final int GAP = 12;

    private JDialog dialog;
    private JLabel label;
    private JProgressBar bar;
    private final JPanel below = new JPanel(new BorderLayout(GAP, GAP));
    private String task = "";
    private long startMillis;
    private int doneAtStart;

    ProgressWindow(String title, Runnable cancel) {
        EventQueue.invokeLater(() -> build(title, cancel));
    }

    void show(Message progress) {
        EventQueue.invokeLater(() -> show(progress.text("task"), progress.integer("done"), progress.integer("total")));
    }

    /** Shows a picture in place of the one before. */
    void showPicture(JLabel picture) {
        EventQueue.invokeLater(() -> putBelow(picture, BorderLayout.CENTER));
    }

    /** Shows a warning, which stays below the bar. */
    void warn(String text) {
        EventQueue.invokeLater(() -> {
            JTextArea warning = new JTextArea(Errors.wrap(text));
            warning.setEditable(false);
            warning.setFocusable(false);
            warning.setOpaque(false);
            warning.setForeground(WARNING);
            putBelow(warning, BorderLayout.NORTH);
        });
    }

    @Override
    public void close() {
        EventQueue.invokeLater(() -> dialog.dispose());
    }

    private void putBelow(Component part, String place) {
        Component before = ((BorderLayout) below.getLayout()).getLayoutComponent(place);
        if (before != null) {
            below.remove(before);
        }
        below.add(part, place);
        Dimension size = dialog.getSize();
        dialog.pack();
        // It grows upwards too, so that it stays on a small screen.
        dialog.setLocation(dialog.getX(), Math.max(0, dialog.getY() - (dialog.getHeight() - size.height) / 2));
    }

    private void build(String title, Runnable cancel) {
        label = new JLabel("Starting Morula");
        label.putClientProperty("html.disable", true); // A task may have a user's name in it.
        bar = new JProgressBar();
        bar.setIndeterminate(true);
        bar.setPreferredSize(BAR);
        JButton button = new JButton("Cancel");
        button.addActionListener(event -> cancel.run());
        button.setFocusable(false); // The window takes the keyboard, and a stray space must not end an hour's work.
        JPanel panel = new JPanel(new BorderLayout(GAP, GAP));
        panel.setBorder(BorderFactory.createEmptyBorder(GAP, GAP, GAP, GAP));
        panel.add(label, BorderLayout.NORTH);
        panel.add(bar, BorderLayout.CENTER);
        panel.add(button, BorderLayout.EAST);
        panel.add(below, BorderLayout.SOUTH);
        dialog = new JDialog(IJ.getInstance(), title + ": working");
        dialog.setContentPane(panel);
        dialog.addWindowListener(new WindowAdapter() {
            @Override
            public void windowClosing(WindowEvent event) {
                cancel.run();
            }
        });
        dialog.pack();
        dialog.setLocationRelativeTo(null);
        dialog.setVisible(true);
    }

    private void show(String name, int done, int total) {
        if (!name.equals(task)) {
            task = name;
            startMillis = System.currentTimeMillis();
            doneAtStart = done;
        }
        bar.setIndeterminate(total <= 1);
        bar.setMaximum(total);
        bar.setValue(done);
        label.setText(total <= 1 ? task : task + ": " + done + " of " + total + timeLeft(done, total));
    }

    private String timeLeft(int done, int total) {
        if (done <= doneAtStart || done == total) {
            return "";
        }
        long seconds = (System.currentTimeMillis() - startMillis) * (total - done) / (done - doneAtStart) / 1000 + 1;
        return ", about " + (seconds < 90 ? seconds + " s" : Math.round(seconds / 60.0) + " min") + " left";
    }
}
