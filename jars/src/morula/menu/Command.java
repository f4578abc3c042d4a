package morula.menu;

import ij.Macro;
import ij.plugin.PlugIn;
import morula.Errors;
import morula.MorulaException;

/** A menu command. ImageJ runs it on a thread of its own, so it may take its time. */
public abstract class Command implements PlugIn {
    private String title;

    /** Fills in a {@link Form} and does the work. A MorulaException is shown, and stops a macro. */
    protected abstract void perform();

    /** Returns whether Morula's own Python should be offered first, where it is not yet set up. */
    protected boolean needsPython() {
        return true;
    }

    /** Returns this command's form, not yet filled in. */
    protected final Form form() {
        return Form.described(title, Macro.getOptions());
    }

    /** The menu gives each command its own title. */
    @Override
    public final void run(String commandTitle) {
        title = commandTitle;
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
