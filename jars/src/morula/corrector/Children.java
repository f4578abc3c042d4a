package morula.corrector;

import ij.gui.GenericDialog;
import java.util.concurrent.CompletableFuture;
import morula.Errors;
import morula.MorulaException;
import morula.python.Message;
import morula.python.Python;

/** A corrector's Python for edits and that for pictures, which may be the same, each with a thread that waits. */
final class Children {
    final Python editor;
    final Worker editing = new Worker();
    final Worker reading = new Worker();
    private final Python pictures;
    private final Runnable reopening;
    private boolean ended;

    Children(Runnable reopening, Python editor, Python pictures) {
        this.reopening = reopening;
        this.editor = editor;
        this.pictures = pictures;
    }

    boolean haveEnded() {
        return ended;
    }

    /** Lets the editor finish the edits that are waiting and write the tables. Returns at once. */
    void end() {
        if (ended) {
            return;
        }
        ended = true;
        if (pictures != editor) {
            pictures.close();
        }
        reading.finish();
        CompletableFuture<Void> closed = new CompletableFuture<>();
        Corrector.closing = closed;
        editing.queue(() -> {
            try {
                return editor.call(new Message().with("do", "close"));
            } finally {
                editor.close();
                closed.complete(null);
            }
        }, reply -> {}, fault -> {
            if (!(fault instanceof Python.Died)) {
                String message = "Your edits are saved, but the tables are behind. " + fault.getMessage();
                new Thread(() -> Errors.show(message)).start();
            }
        });
        editing.finish();
    }

    /** Says that one of them has died, and opens the results again if the user wishes. Returns at once. */
    void offerToReopen(MorulaException death) {
        new Thread(() -> {
            GenericDialog dialog = new GenericDialog("Morula");
            dialog.addMessage(Errors.wrap(death.getMessage()
                    + "\nEvery edit that you saw in the window is saved."
                    + " One that was under way is made whole or not at all."));
            dialog.setOKLabel("Reopen");
            dialog.setCancelLabel("Close");
            dialog.showDialog();
            try {
                if (dialog.wasOKed()) {
                    reopening.run();
                }
            } catch (MorulaException fault) {
                Errors.show(fault.getMessage());
            }
        }, "Morula: reopening").start();
    }
}
