package morula.menu;

import ij.IJ;
import ij.plugin.BrowserLauncher;
import java.io.File;
import java.io.IOException;
import morula.MorulaException;

/** Plugins > Morula > Open Report. */
public final class OpenReport extends Command {
    private static final String TITLE = "Open Report";

    @Override
    protected void perform() {
        Form form = new Form(TITLE);
        form.results().under("Bring the report up to date, and show it in a browser");
        form.flag("overlay", "Add the lineage's overlay movie, for which every frame is read again").forgotten();
        browse(Job.run(TITLE, form.request("report")).text("report"));
    }

    static void browse(String report) {
        try {
            if (IJ.getInstance() != null) {
                BrowserLauncher.openURL(new File(report).toPath().toUri().toASCIIString());
            }
        } catch (IOException error) {
            throw new MorulaException("Cannot start a browser. Open " + report + " yourself.");
        }
    }
}
