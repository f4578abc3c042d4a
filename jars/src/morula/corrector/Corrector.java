package morula.corrector;

import ij.IJ;
import ij.plugin.PlugIn;
import java.awt.EventQueue;
import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.CompletableFuture;
import morula.python.Message;
import morula.python.Python;

/** Opens a results folder for correction. Java only draws and forwards: every edit is made in morula.correct. */
public final class Corrector implements PlugIn {
    /** Done when the corrector that was closed last has let go of its folder. */
    static volatile CompletableFuture<Void> closing = CompletableFuture.completedFuture(null);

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
