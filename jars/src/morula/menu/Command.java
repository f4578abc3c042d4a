package morula.menu;

import ij.plugin.PlugIn;
import morula.Errors;
import morula.MorulaException;

/** A menu command. ImageJ runs it on a thread of its own, so it may take its time. */
public abstract class Command implements PlugIn {
    /** Fills in a {@link Form} and does the work. A MorulaException becomes a dialog, and stops a macro. */
    protected abstract void perform();

    @Override
    public final void run(String unused) {
        try {
            perform();
        } catch (MorulaException error) {
            Errors.show(error.getMessage());
            throw Errors.stop();
        }
    }
}
