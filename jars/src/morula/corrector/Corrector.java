package morula.corrector;

import ij.IJ;
import ij.plugin.PlugIn;
import java.awt.EventQueue;
import java.awt.GraphicsEnvironment;
import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import morula.Errors;
import morula.MorulaException;
import morula.python.Message;
import morula.python.Python;

/** Opens a lineage, masks or stages for correction. Java only draws and forwards: Python makes every edit. */
public final class Corrector implements PlugIn {
    private static final int SECONDS_TO_SAVE = 20;
    private static final String PACKAGE = "morula.fiji.corrector.";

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

    /** A lineage, or else masks. Returns when the window shows. Not for the event thread. */
    public static void open(String results) {
        Message request = new Message().with("path", results);
        if (hasLineage(results)) {
            open(request, "service", "pictures");
        } else {
            open(request, "masks", null);
        }
    }

    public static boolean hasLineage(String results) {
        return new File(results, "morula.json").isFile();
    }

    /** The request holds the arguments of fiji/corrector/stages.py. */
    public static void labelStages(Message request) {
        open(request, "stages", null);
    }

    /** Edits of planes are so quick that their Python reads the pictures too: then `reader` is null. */
    private static void open(Message request, String writer, String reader) {
        if (GraphicsEnvironment.isHeadless()) {
            throw new MorulaException("The corrector needs a screen. Without one, edit from Python: morula.correct.");
        }
        IJ.showStatus("Opening " + request.text("path") + "...");
        closing.join();
        Python editor = new Python(PACKAGE + writer);
        Python pictures = editor;
        boolean opened = false;
        try {
            pictures = reader == null ? editor : new Python(PACKAGE + reader);
            Message movie = reader == null ? null : pictures.call(request.with("do", "open"));
            Message state = editor.call(request.with("do", "open"), progress -> {
                IJ.showStatus(progress.text("task") + "...");
                IJ.showProgress(progress.integer("done"), progress.integer("total"));
            });
            if (state.has("log")) {
                state.list("log").forEach(line -> IJ.log("Morula: " + line));
            }
            Frames frames = new Frames(pictures, movie == null ? state.message("movie") : movie);
            Children children = new Children(() -> open(request, writer, reader), editor, pictures);
            EventQueue.invokeAndWait(() -> new Workbench(children, frames, state));
            opened = true;
            if (state.has("notice")) {
                new Thread(() -> Errors.show(state.text("notice"))).start();
            }
        } catch (InterruptedException | InvocationTargetException error) {
            throw new IllegalStateException(error);
        } finally {
            IJ.showStatus("");
            IJ.showProgress(1.0);
            if (!opened) {
                editor.close();
                pictures.close();
            }
        }
    }
}
