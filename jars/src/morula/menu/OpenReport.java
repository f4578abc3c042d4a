package morula.menu;

import ij.IJ;
import ij.plugin.BrowserLauncher;
import java.io.File;
import java.io.IOException;
import morula.MorulaException;

/** Plugins > Morula > Open Report. */
public final class OpenReport extends Command {
    @Override
    protected void perform() {
        Form form = form();
        form.fill();
        browse(Job.run(form.title, form.request()).text("report"));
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
