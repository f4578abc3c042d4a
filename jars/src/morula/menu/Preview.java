package morula.menu;

import ij.IJ;
import ij.Macro;
import java.awt.BorderLayout;
import java.awt.EventQueue;
import java.util.Base64;
import java.util.stream.Collectors;
import javax.swing.BorderFactory;
import javax.swing.ImageIcon;
import javax.swing.JButton;
import javax.swing.JDialog;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JTextArea;
import javax.swing.WindowConstants;
import morula.Errors;
import morula.Manual;
import morula.MorulaException;
import morula.python.Message;

/** One frame's outlines and verdict, with the values that are in Run Pipeline's dialog. That dialog stays open. */
final class Preview {
    private static final String TITLE = "Preview";
    private static final int GAP = 12;

    private Preview() {}

    /** Shows the preview. It waits for Python, so it is not for the event thread. */
    static void show(Form form) {
        try {
            Message reply = Job.run(TITLE, form.request().with("button", TITLE));
            EventQueue.invokeLater(() -> open(reply, form.command));
        } catch (MorulaException error) {
            Errors.show(error.getMessage());
        } catch (RuntimeException error) {
            if (!Macro.MACRO_CANCELED.equals(error.getMessage())) {
                throw error;
            }
        }
    }

    /** Returns a PNG in base 64 (fiji/preview.py), above its caption. */
    static JLabel picture(String caption, String png) {
        JLabel label = new JLabel(caption, new ImageIcon(Base64.getDecoder().decode(png)), JLabel.CENTER);
        label.setHorizontalTextPosition(JLabel.CENTER);
        label.setVerticalTextPosition(JLabel.BOTTOM);
        return label;
    }

    private static void open(Message reply, String command) {
        JDialog dialog = new JDialog(IJ.getInstance(), TITLE);
        JTextArea lines = new JTextArea(reply.list("lines").stream().map(line -> Errors.wrap((String) line))
                .collect(Collectors.joining("\n")));
        lines.setEditable(false);
        lines.setOpaque(false);
        JButton help = new JButton(Manual.HELP);
        help.addActionListener(event -> Manual.open(command));
        JButton close = new JButton("Close");
        close.addActionListener(event -> dialog.dispose());
        JPanel buttons = new JPanel();
        buttons.add(help);
        buttons.add(close);
        JPanel panel = new JPanel(new BorderLayout(GAP, GAP));
        panel.setBorder(BorderFactory.createEmptyBorder(GAP, GAP, GAP, GAP));
        panel.add(picture(reply.text("caption"), reply.text("picture")), BorderLayout.NORTH);
        panel.add(lines, BorderLayout.CENTER);
        panel.add(buttons, BorderLayout.SOUTH);
        dialog.setContentPane(panel);
        dialog.setDefaultCloseOperation(WindowConstants.DISPOSE_ON_CLOSE);
        dialog.pack();
        dialog.setLocationRelativeTo(null);
        dialog.setVisible(true);
    }
}
