package morula.menu;

import ij.plugin.PlugIn;
import morula.Errors;
import morula.MorulaException;

/** A menu command. ImageJ runs it on a thread of its own, so it may take its time. */
public abstract class Command implements PlugIn {
    /** Fills in a {@link Form} and does the work. A MorulaException is shown, and stops a macro. */
    protected abstract void perform();

    /** Returns whether Morula's own Python should be offered first, where it is not yet set up. */
    protected boolean needsPython() {
        return true;
    }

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
            if (needsPython()) {
                SetUp.offerIfDue();
            }
            perform();
            return true;
        } catch (MorulaException error) {
            Errors.show(error.getMessage());
            return false;
        }
    }
}
