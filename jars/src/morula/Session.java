package morula;

import ij.IJ;
import ij.ImageJ;
import ij.Macro;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Scanner;

/** A session runs one menu command for Python, and lasts until the user quits. Its other half is fiji/window.py. */
public final class Session {
    private static final int POLL_MS = 200;

    private Session() {}

    /** Starts Fiji or ImageJ. The settings come through a pipe, because a command line could spoil their accents. */
    public static void main(String[] unused) throws IOException, ReflectiveOperationException, InterruptedException {
        Scanner settings = new Scanner(System.in, "UTF-8").useDelimiter("\0");
        System.setProperty("plugins.dir", settings.next());
        System.setProperty("morula.python", settings.next());
        String messageFile = settings.next();
        String command = settings.next();
        String options = settings.next();
        Thread orphan = new Thread(() -> {
            settings.hasNext(); // It waits until the pipe closes, which means that Python has ended.
            System.exit(0);
        });
        orphan.setDaemon(true);
        orphan.start();
        int code = 1;
        try {
            showImageJ();
            Commands.register();
            Files.write(Paths.get(messageFile), run(command, options).getBytes(StandardCharsets.UTF_8));
            code = 0;
        } catch (RuntimeException | ReflectiveOperationException | LinkageError error) {
            error.printStackTrace();
        } finally {
            System.exit(code); // ImageJ's threads never end.
        }
    }

    /** Returns the command's refusal at once, or else an empty text when the user has quit. */
    public static String run(String command, String options) throws InterruptedException {
        ImageJ window = IJ.getInstance();
        window.exitWhenQuitting(false);
        try {
            IJ.run(command, options);
        } catch (RuntimeException error) {
            if (!Macro.MACRO_CANCELED.equals(error.getMessage())) {
                throw error;
            }
        }
        String refusal = Errors.take();
        if (!refusal.isEmpty()) {
            window.dispose();
        }
        while (window.isDisplayable()) {
            Thread.sleep(POLL_MS);
        }
        return refusal;
    }

    private static void showImageJ() throws ReflectiveOperationException {
        if (ClassLoader.getSystemResource("net/imagej/ImageJ.class") == null) {
            new ImageJ(ImageJ.EMBEDDED);
            return;
        }
        // Fiji patches ImageJ 1, which is too late once any class of that is used.
        Class.forName("net.imagej.patcher.LegacyInjector").getMethod("preinit").invoke(null);
        Object fiji = Class.forName("net.imagej.ImageJ").getConstructor().newInstance();
        Object service = fiji.getClass().getMethod("ui").invoke(fiji);
        service.getClass().getMethod("showUI").invoke(service);
    }
}
