package morula.menu;

import ij.IJ;
import ij.plugin.BrowserLauncher;
import java.io.File;
import java.io.IOException;
import morula.MorulaException;
import morula.python.Message;

/** Plugins > Morula > Open Report. */
public final class OpenReport extends Command {
    private static final String TITLE = "Open Report";

    @Override
    protected void perform() {
        Form form = new Form(TITLE);
        Field results = form.results().under("Bring the report up to date, and show it in a browser");
        form.fill();
        browse(Job.run(TITLE, new Message().with("do", "report").with("results", results.text())).text("report"));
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
