package morula.menu;

import java.io.File;
import morula.corrector.Corrector;

/** Plugins > Morula > Run the Demo. */
public final class Demo extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Run the Demo");
        Field results = form.results().forgotten().under("Simulate a small embryo, and run everything on it");
        if (form.isDialog()) {
            results.set(new File(System.getProperty("user.home"), "morula-demo").getPath());
        }
        Job.runAndOffer(form, form.request("demo"), "Correct", () -> Corrector.open(results.text()));
    }
}
