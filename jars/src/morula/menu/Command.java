package morula.menu;

import ij.plugin.PlugIn;
import morula.Errors;
import morula.MorulaException;

/** A menu command. ImageJ runs it on a thread of its own, so it may take its time. */
public abstract class Command implements PlugIn {
    /** Fills in a {@link Form} and does the work. A MorulaException is shown, and stops a macro. */
    protected abstract void perform();

    @Override
    public final void run(String unused) {
        try {
            while (!performed()) {
                // A person gets the dialog back, to put the mistake right.
                if (!Answers.arePending()) {
                    throw Errors.stop();
                }
            }
        } finally {
            Answers.drop();
        }
    }

    private boolean performed() {
        try {
            perform();
            return true;
        } catch (MorulaException error) {
            Errors.show(error.getMessage());
            return false;
        }
    }
}
