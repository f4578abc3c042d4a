package morula.corrector;

import ij.IJ;
import ij.plugin.PlugIn;
import java.awt.EventQueue;
import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import morula.python.Message;
import morula.python.Python;

/** Opens a results folder for correction. Java only draws and forwards: every edit is made in morula.correct. */
public final class Corrector implements PlugIn {
    private static final int SECONDS_TO_SAVE = 20;

    /** Done when the corrector that was closed last has let go of its folder. */
    static volatile CompletableFuture<Void> closing = CompletableFuture.completedFuture(null);

    static {
        // Quitting Fiji closes the window, and Python ends with Fiji: let it write the tables first.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                closing.get(SECONDS_TO_SAVE, TimeUnit.SECONDS);
            } catch (InterruptedException | ExecutionException | TimeoutException late) {
                // The edits are on disk, and the next command that needs the tables writes them.
            }
        }));
    }

    @Override
    public void run(String results) {
        open(results);
    }

    /** Returns when the window shows. Not for the event thread. */
    public static void open(String results) {
        IJ.showStatus("Opening " + results + "...");
        closing.join();
        Python editor = new Python("morula.fiji.corrector.service");
        Python pictures = null;
        boolean opened = false;
        try {
            pictures = new Python("morula.fiji.corrector.pictures");
            Frames frames = new Frames(pictures, pictures.call(new Message().with("do", "open").with("path", results)));
            Message state = editor.call(new Message().with("do", "open").with("path", results), progress -> {
                IJ.showStatus(progress.text("task") + "...");
                IJ.showProgress(progress.integer("done"), progress.integer("total"));
            });
            Children children = new Children(results, editor, pictures);
            EventQueue.invokeAndWait(() -> new Workbench(children, frames, state));
            opened = true;
        } catch (InterruptedException | InvocationTargetException error) {
            throw new IllegalStateException(error);
        } finally {
            IJ.showStatus("");
            IJ.showProgress(1.0);
            if (!opened) {
                editor.close();
                if (pictures != null) {
                    pictures.close();
                }
            }
        }
    }
}
