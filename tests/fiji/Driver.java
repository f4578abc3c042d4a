import ij.IJ;
import ij.ImageJ;
import ij.macro.Interpreter;
import java.awt.Component;
import java.awt.Container;
import java.awt.GraphicsEnvironment;
import java.awt.Window;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/** Starts an ordinary ImageJ, and runs each macro that arrives on a thread of its own, so that tests share one JVM. */
public final class Driver {
    public static void main(String[] arguments) throws Exception {
        if (!GraphicsEnvironment.isHeadless()) {
            ImageJ.main(new String[] {"-port0"}); // Without a port it neither looks for nor serves other ImageJs.
        }
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            String[] parts = line.split(" ", -1);
            new Thread(() -> answer(parts[0], decode(parts[1]), decode(parts[2])), "Run$_test").start();
        }
        Runtime.getRuntime().halt(0);
    }

    private static void answer(String number, String macro, String argument) {
        String result;
        try {
            Interpreter interpreter = new Interpreter();
            result = macro.equals("widgets") ? widgets(argument) : interpreter.run(macro, argument);
        } catch (Throwable error) {
            result = "[aborted]";
            error.printStackTrace();
        }
        byte[] bytes = (result == null ? "" : result).getBytes(StandardCharsets.UTF_8);
        System.out.println("\nanswer " + number + " " + Base64.getEncoder().encodeToString(bytes));
    }

    private static String decode(String text) {
        return new String(Base64.getDecoder().decode(text), StandardCharsets.UTF_8);
    }

    /** A line for each visible part of the windows with this title: class, x, y, width, height and text. */
    private static String widgets(String title) {
        StringBuilder lines = new StringBuilder();
        for (Window window : Window.getWindows()) {
            if (text(window).matches(title)) {
                if (window.isShowing() && window.getX() == 0 && window.getY() == 0) {
                    // With no window manager, Java sometimes loses track of a new window. After a move it knows.
                    window.setLocation(1, 1);
                    window.getToolkit().sync();
                }
                describe(window, lines);
            }
        }
        return lines.toString();
    }

    private static void describe(Component part, StringBuilder lines) {
        if (!part.isShowing()) {
            return;
        }
        java.awt.Point at = part.getLocationOnScreen();
        lines.append(String.format("%s\t%d\t%d\t%d\t%d\t%s\n", part.getClass().getSimpleName(), at.x, at.y,
                part.getWidth(), part.getHeight(), text(part).replace('\n', ' ')));
        if (part instanceof Container) {
            for (Component child : ((Container) part).getComponents()) {
                describe(child, lines);
            }
        }
    }

    private static String text(Component part) {
        try {
            if (part instanceof ij.gui.MultiLineLabel) {
                java.lang.reflect.Field lines = ij.gui.MultiLineLabel.class.getDeclaredField("lines");
                lines.setAccessible(true);
                return String.join(" ", (String[]) lines.get(part));
            }
            for (String name : new String[] {"getTitle", "getText", "getLabel", "getSelectedItem"}) {
                for (Method method : part.getClass().getMethods()) {
                    if (method.getName().equals(name) && method.getParameterCount() == 0) {
                        return String.valueOf(method.invoke(part));
                    }
                }
            }
        } catch (ReflectiveOperationException error) {
            IJ.log(error.toString());
        }
        return "";
    }
}
