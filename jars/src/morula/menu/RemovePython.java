package morula.menu;

import ij.IJ;
import ij.Macro;
import morula.Errors;
import morula.MorulaException;
import morula.setup.OwnPython;

/** Plugins > Morula > Remove Python. */
public final class RemovePython extends Command {
    private static final String TITLE = "Remove Python";

    @Override
    protected boolean needsPython() {
        return false;
    }

    @Override
    protected void perform() {
        if (!OwnPython.isOnDisk()) {
            throw new MorulaException("Morula has no Python of its own in " + OwnPython.folder() + " to remove.");
        }
        boolean asked = Macro.getOptions() == null && IJ.getInstance() != null;
        String question = "This deletes Morula's own Python from " + OwnPython.folder()
                + ". Your results and models, and any other Python, stay as they are.";
        if (asked && !SetUpDialog.ask(TITLE, question, "Remove")) {
            throw Errors.stop();
        }
        IJ.showStatus("Removing Morula's Python...");
        OwnPython.remove();
        IJ.showStatus("");
        if (asked) {
            Errors.show("Morula's Python is removed. To remove the menu too, quit Fiji, and delete Morula_.jar and "
                    + "the folder Morula from its plugins folder.");
        }
    }
}
