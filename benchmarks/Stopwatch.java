import ij.IJ;
import ij.WindowManager;
import java.awt.Component;
import java.awt.Container;
import java.awt.Robot;
import java.awt.Toolkit;
import java.awt.event.KeyEvent;

/** Times the corrector from inside ImageJ: from a real key to the paint that shows its outcome, in milliseconds. */
public final class Stopwatch {
    public static String open(String results) throws Exception {
        long start = System.nanoTime();
        IJ.run("Correct...", "results=[" + results + "]");
        return until(start, "ImageView", "frame.*");
    }

    /** The keys are names of KeyEvent's constants, such as "CONTROL Z". The pattern is for the part's whole text. */
    public static String press(String keys, String part, String pattern) throws Exception {
        Robot robot = new Robot();
        long start = System.nanoTime();
        for (String key : keys.split(" ")) {
            robot.keyPress(KeyEvent.class.getField("VK_" + key).getInt(null));
        }
        for (String key : keys.split(" ")) {
            robot.keyRelease(KeyEvent.class.getField("VK_" + key).getInt(null));
        }
        return until(start, part, pattern);
    }

    private static String until(long start, String name, String pattern) throws Exception {
        Component part = find(WindowManager.getCurrentWindow(), name);
        while (!((String) part.getClass().getMethod("getText").invoke(part)).matches(pattern)) {
            Thread.sleep(1);
        }
        Toolkit.getDefaultToolkit().sync();
        return String.valueOf((System.nanoTime() - start) / 1e6);
    }

    private static Component find(Component part, String name) {
        Component found = part.getClass().getSimpleName().equals(name) ? part : null;
        for (int i = 0; found == null && part instanceof Container && i < ((Container) part).getComponentCount(); i++) {
            found = find(((Container) part).getComponent(i), name);
        }
        return found;
    }
}
